// A replayed NoC trace as `tensim compare` prints it.
#pragma once

#include <string>

#include "analysis/noc_trace/replay.h"

namespace tensim::viz {

std::string trace_report(const analysis::TraceReplay& replay, size_t width);

}  // namespace tensim::viz
