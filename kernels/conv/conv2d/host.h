// TTNN's host code for a convolution: which path a call takes, and what it launches there.
#pragma once

#include "kernels/conv/conv2d/op.h"
#include "kernels/core/expansion.h"

namespace tensim::kernels {

// A script's own options. For a compiled call, those that give its tuning and its output's shards.
ConvOptions options_of(const Call& call, const sim::Board& board);

// Gives the result where TTNN leaves it when it has no memory config.
TensorSpec launch_convolution(Expansion& expansion);

// With the blocks and the slices' sharding of the call's tuning. Unset if no number of slices along that axis fits L1.
std::optional<Slicing> fewest_slices(const Call& call, SliceAxis axis, const sim::Board& board);

}  // namespace tensim::kernels
