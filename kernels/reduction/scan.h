// The readers and writers of the cumulative sums.
// Each step needs the one before, so only separate lines of tiles can go to separate cores.
#pragma once

#include "kernels/core/program.h"

namespace tensim::kernels {

// What is left to a core's compute kernel.
struct ScanShare {
  LogicalCore core;
  CircularBuffer& in;
  CircularBuffer& out;
  int64_t lines = 0;
  int64_t length = 0;  // In tiles.
};

// Reads and writes each line's tiles in order along `dims`, which count from the end.
std::vector<ScanShare> stream_lines(Program& program, const std::vector<int>& dims);

}  // namespace tensim::kernels
