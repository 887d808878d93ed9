// A replayed NoC trace as `tensim compare` prints it.
#pragma once

#include <string>

#include "runtime/noc_trace/replay.h"

namespace tensim::viz {

std::string trace_report(const runtime::TraceReplay& replay, size_t width);

}  // namespace tensim::viz
