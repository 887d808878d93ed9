// A sweep as a table, for a spreadsheet, for scripts and as a picture.
#pragma once

#include <string>

#include "runtime/sweep.h"

namespace tensim::viz {

std::string sweep_report(const runtime::Sweep& sweep, size_t width);
std::string sweep_csv(const runtime::Sweep& sweep);
std::string sweep_json(const runtime::Sweep& sweep);
std::string sweep_svg(const runtime::Sweep& sweep);

}  // namespace tensim::viz
