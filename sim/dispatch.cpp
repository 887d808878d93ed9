#include "sim/dispatch.h"

#include <algorithm>

namespace tensim::sim {

std::vector<Launch> dispatch(const Board& board, std::span<const double> kernel_ns, bool traced) {
  std::vector<Launch> launches;
  double queued = traced ? board.dispatch.trace_start_ns : 0;
  double previous_end = 0;
  for (const double duration : kernel_ns) {
    if (!traced) queued += board.dispatch.host_enqueue_ns;
    const double start = std::max(previous_end, queued) + board.dispatch.kernel_gap_ns;
    launches.push_back({start, start - previous_end});
    previous_end = start + duration;
  }
  return launches;
}

}  // namespace tensim::sim
