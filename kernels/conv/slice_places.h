// The slices of a large image differ mostly in where they lie, and only its DRAM banks make that matter.
#pragma once

#include "kernels/core/op.h"
#include "sim/board/board.h"

namespace tensim::kernels {

// A slice's read or write at the first place in its image that has the same banks, and so the same time. Any other op
// is returned as it is.
DeviceOp at_first_like_place(DeviceOp op, const sim::Board& board);

}  // namespace tensim::kernels
