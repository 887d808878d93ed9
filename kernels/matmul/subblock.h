// The part of a block of output that Dst holds at once.
#pragma once

#include "kernels/core/op.h"
#include "sim/board/board.h"

namespace tensim::kernels {

struct Subblock {
  int64_t height = 1;
  int64_t width = 1;
};

// The first of TTNN's preferred shapes that divides the block and fits Dst. A sharded output is written in place, so
// it needs whole rows or a single one.
Subblock choose_subblock(int64_t block_h, int64_t block_w, int64_t dst_tiles, bool sharded_output = false);

// The arithmetic of one product of tiles.
Cycles least_product_cycles(const ComputeConfig& compute, const sim::Board& board);
// That, or unpacking the op's first two inputs for this subblock if it is slower.
Cycles least_product_cycles(const OpTensors& op, Subblock subblock, const sim::Board& board);

// As choose_subblock, but by that time. A long subblock along the operand of smaller tiles unpacks least.
Subblock fastest_subblock(const OpTensors& op, int64_t block_h, int64_t block_w, const sim::Board& board);

}  // namespace tensim::kernels
