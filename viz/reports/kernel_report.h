// What is printed for a program with kernels of its own: its profile, what limits each kernel, and advice.
#pragma once

#include "analysis/explain.h"

namespace tensim::viz {

std::string kernel_report(const runtime::Profile& profile, const std::vector<analysis::Advice>& advice, size_t top,
                          size_t width);

}  // namespace tensim::viz
