// What `tensim explain` prints, and writes for scripts.
#pragma once

#include <string>

#include "analysis/explain.h"

namespace tensim::viz {

std::string advice_report(const std::vector<analysis::Advice>& all, double total_ns, size_t width);

// Lists the `top` costliest placements.
std::string explain_report(const analysis::Explanation& explanation, size_t top, size_t width);
std::string explain_json(const analysis::Explanation& explanation);

}  // namespace tensim::viz
