// TTNN's host code for a pool.
#pragma once

#include "kernels/conv/pool2d/op.h"
#include "kernels/conv/window_call.h"

namespace tensim::kernels {

// The image and the result in a sharding within the grid, as applied_shard_scheme gives them.
std::pair<TensorSpec, TensorSpec> pool_shards(const Call& call, MemoryLayout layout, GridSize grid,
                                              const sim::Board& board);

// The same on these cores.
std::pair<TensorSpec, TensorSpec> pool_shards(const Call& call, const WindowCores& cores, const sim::Board& board);

// Gives the result where TTNN leaves it when it has no memory config. After slices it is [N, H, W, C].
TensorSpec launch_pool(Expansion& expansion);

}  // namespace tensim::kernels
