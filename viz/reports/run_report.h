// A Profile as `tensim run` prints it.
#pragma once

#include <string>

#include "runtime/profile/profile.h"

namespace tensim::viz {

// The totals, the time by op kind, and the `top` costliest ops.
std::string run_report(const runtime::Profile& profile, size_t top, size_t width);

// The model, the board and the options that are not the defaults.
std::string run_title(const runtime::Profile& profile);

}  // namespace tensim::viz
