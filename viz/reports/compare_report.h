// A Comparison as `tensim compare` prints it.
#pragma once

#include <string>

#include "analysis/compare/comparison.h"

namespace tensim::viz {

// The errors, a table by op kind, the `top` worst rows and the coverage.
std::string compare_report(const analysis::Comparison& comparison, size_t top, size_t width);

}  // namespace tensim::viz
