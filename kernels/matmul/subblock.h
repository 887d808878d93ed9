// The part of a block of output that Dst holds at once.
#pragma once

#include <cstdint>

namespace tensim::kernels {

struct Subblock {
  int64_t height = 1;
  int64_t width = 1;
};

// The first of TTNN's preferred shapes that divides the block and fits Dst. A sharded output is written in place, so
// it needs whole rows or a single one.
Subblock choose_subblock(int64_t block_h, int64_t block_w, int64_t dst_tiles, bool sharded_output = false);

}  // namespace tensim::kernels
