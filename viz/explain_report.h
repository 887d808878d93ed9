// What `tensim explain` prints, and writes for scripts.
#pragma once

#include <string>

#include "runtime/explain.h"

namespace tensim::viz {

// Lists the `top` costliest placements.
std::string explain_report(const runtime::Explanation& explanation, size_t top, size_t width);
std::string explain_json(const runtime::Explanation& explanation);

}  // namespace tensim::viz
