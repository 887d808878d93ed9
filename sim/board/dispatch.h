// When each op of an iteration starts, given the host that queues them and the dispatcher that launches them.
#pragma once

#include <span>
#include <vector>

#include "sim/board/board.h"

namespace tensim::sim {

struct QueuedOp {
  double kernel_ns = 0;
  int64_t cores = 0;  // Each gets runtime arguments of its own.
};

struct Launch {
  double start_ns = 0;
  double gap_ns = 0;  // Since the previous kernel ended, or since the iteration began.
};

// The host queues each op; with a trace it only starts the replay. The dispatcher then sends the op to the cores,
// working a few ops ahead of them, and gives the signal to go once the previous kernel has ended.
std::vector<Launch> dispatch(const Board& board, std::span<const QueuedOp> ops, bool traced);

}  // namespace tensim::sim
