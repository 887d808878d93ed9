// When each op of an iteration starts, given the host that queues them and the dispatcher that launches them.
#pragma once

#include <span>
#include <vector>

#include "sim/board.h"

namespace tensim::sim {

struct Launch {
  double start_ns = 0;
  double gap_ns = 0;  // Since the previous kernel ended, or since the iteration began.
};

// An op starts once the previous kernel has ended, the dispatcher has sent "go", and the host has queued it.
// A trace is replayed from DRAM, so the host only starts it.
std::vector<Launch> dispatch(const Board& board, std::span<const double> kernel_ns, bool traced);

}  // namespace tensim::sim
