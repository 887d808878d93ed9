#include "sim/board/dispatch.h"

#include <algorithm>

namespace tensim::sim {

std::vector<Launch> dispatch(const Board& board, std::span<const QueuedOp> ops, bool traced) {
  const DispatchConfig& config = board.dispatch;
  std::vector<Launch> launches;
  double queued = traced ? config.trace_start_ns : 0;
  double prepared = 0;
  double previous_end = 0;
  for (const QueuedOp& op : ops) {
    if (!traced) queued += config.host_enqueue_ns;
    const auto oldest = std::ssize(launches) - config.ops_ahead;
    const double room = oldest >= 0 ? launches[oldest].start_ns : 0;
    prepared = std::max({prepared, queued, room}) + config.prepare_ns +
               config.prepare_per_core_ns * static_cast<double>(op.cores);
    const double start = std::max(previous_end + config.kernel_gap_ns, prepared);
    launches.push_back({start, start - previous_end});
    previous_end = start + op.kernel_ns;
  }
  return launches;
}

}  // namespace tensim::sim
