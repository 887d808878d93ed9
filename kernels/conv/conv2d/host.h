// TTNN's host code for a convolution: which path a call takes, and what it launches there.
#pragma once

#include "kernels/conv/conv2d/op.h"
#include "kernels/core/expansion.h"

namespace tensim::kernels {

// A script's own options. For a compiled call, those that give its tuning and its output's shards.
ConvOptions options_of(const Call& call, const sim::Board& board);

// Gives the result where TTNN leaves it when it has no memory config.
TensorSpec launch_convolution(Expansion& expansion);

}  // namespace tensim::kernels
