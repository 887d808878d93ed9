// What the families share in listing their choices.
#pragma once

#include "kernels/choices/choices.h"

namespace tensim::kernels {

inline const MemoryConfig kInDram{};
inline const MemoryConfig kInL1{BufferType::L1};

// The most cores that each get at least one of the units, at the same number each.
inline int useful_cores(int64_t units, int available) {
  return static_cast<int>(ceil_div(units, ceil_div(units, available)));
}

// Shards are in tiles. Height and width shards take the grid's first cores, along its rows.
MemoryConfig in_shards(const TensorSpec& tensor, MemoryLayout layout, int64_t height, int64_t width, GridSize grid);
MemoryConfig spread_over(const TensorSpec& tensor, MemoryLayout layout, GridSize grid);
// Equal width shards on the largest rectangle of at most `most_cores`.
MemoryConfig even_width_shards(const TensorSpec& tensor, GridSize grid, int most_cores);

bool may_fit_l1(const TensorSpec& tensor, const sim::Board& board);
// DRAM, L1 or both. A small tensor is always better off in L1, and a large one cannot be there.
std::vector<MemoryConfig> interleaved_places(const TensorSpec& tensor, Freedom freedom, const sim::Board& board,
                                             bool thorough);

std::vector<OpSpec> matmul_choices(const OpSpec& call, const sim::Board& board, const ChoiceContext& context);
std::optional<std::string> broken_matmul_rule(const OpSpec& call);
// After per_core_m or per_core_n has changed.
MemoryConfig matmul_output_shards(const OpSpec& call, const MatmulConfig& config, const sim::Board& board);
double least_matmul_cycles(const OpSpec& op, const sim::Board& board);

// For a convolution or a pool.
std::vector<OpSpec> window_choices(const OpSpec& call, const sim::Board& board, const ChoiceContext& context);

}  // namespace tensim::kernels
