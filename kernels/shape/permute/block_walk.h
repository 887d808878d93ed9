// The blocks of a permute as loops that can be skipped ahead in.
//
// A run of blocks has one stride, and so may keep to a few DRAM banks, which the next run then changes. Short runs of
// the op therefore shorten every run of blocks alike, and cores still meet at the same banks.
#pragma once

#include "kernels/core/program.h"

namespace tensim::kernels {

// A core's blocks. Of each run, the kernels go through the start and the last, which may be smaller.
struct BlockWalk {
  int64_t first = 0;
  int64_t count = 0;
  int64_t run = 1;
  int64_t kept = 1;  // Of each run.

  [[nodiscard]] int64_t block(int64_t turn) const {
    if (kept == run) return first + turn;
    const int64_t place = first % run * kept / run + turn;
    if (place % kept == kept - 1) return (first / run + place / kept + 1) * run - 1;
    return place < kept ? first + turn : (first / run + place / kept) * run + place % kept;
  }
};

// One for each share. The work repeats every `period` blocks, which is a multiple of `run`.
std::vector<BlockWalk> walk_blocks(Program& program, const std::vector<Share>& shares, int64_t period, int64_t run);

}  // namespace tensim::kernels
