// A model's values: what its outputs hold, and where they part from float32.
#pragma once

#include <string>

#include "runtime/values/pcc.h"

namespace tensim::viz {

std::string outputs_report(std::span<const kernels::HostArray> outputs, size_t width);
std::string pcc_report(const runtime::PccReport& report, size_t top, size_t width);

}  // namespace tensim::viz
