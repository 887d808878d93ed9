// How TTNN carries out a permute: as one Permute or as Transposes, and where it leaves their results.
#pragma once

#include "kernels/shape/permute/axes.h"
#include "sim/board/board.h"

namespace tensim::kernels {

// The dimension, of four, that the Transpose device op exchanges with the next. Unset for a Permute.
std::optional<int> transposed_dim(const PermutedAxes& axes, const TensorSpec& input);

// Whether each core transposes the height and width of the shard that it holds.
bool transposes_own_shard(const TensorSpec& input, const TensorSpec& output);
// Whether each core pulls the rows of its new shard, in an H-C transpose.
bool pulls_rows(const TensorSpec& input, const TensorSpec& output);

// Where the result lies if the call has no memory config.
MemoryConfig permuted_memory(const Permute& params, const TensorSpec& input, const sim::Board& board);

struct PermuteStep {
  Permute params;
  TensorSpec result;
};
// The device ops, each with the result that it would give unasked. A sharded tensor may take up to three.
std::vector<PermuteStep> permute_steps(const Permute& params, const TensorSpec& input, const sim::Board& board);

// Rows that are split between shards, and are not whole tiles, are interleaved first.
bool is_interleaved_first(const TensorSpec& input);

}  // namespace tensim::kernels
