// What ops share in listing their choices. Ops that use the same shardings need no reshard between them.
#pragma once

#include "kernels/core/choices.h"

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

// The call with its tensors interleaved, in DRAM or in L1.
std::vector<Call> interleaved_choices(const Call& call, const sim::Board& board, const ChoiceContext& context);

// The shardings that an op which works within its shards should try: those of its neighbours, and more if thorough.
std::vector<MemoryConfig> offered_shardings(const TensorSpec& output, const ChoiceContext& context);

// The call with its output in these shards, and each operand that has as many tiles and may move. With `only_first`,
// the first operand alone follows, whether or not it must be copied for that. Unset unless the tensors are tiled.
std::optional<Call> in_output_shards(const Call& call, const MemoryConfig& memory, const ChoiceContext& context,
                                     bool only_first);

// The interleaved choices, and then those in the offered shardings.
std::vector<Call> elementwise_choices(const Call& call, const sim::Board& board, const ChoiceContext& context,
                                      bool only_first);

// Gives each number that is named among the settings their value.
void take_settings(std::span<const Setting> settings,
                   std::initializer_list<std::pair<std::string_view, int64_t*>> numbers);

// The time that DRAM needs for those of the tensors that lie there. With `unpadded`, only for their elements.
double least_dram_ns(std::span<const TensorSpec> inputs, std::span<const TensorSpec> outputs, const sim::Board& board,
                     bool unpadded = false);

}  // namespace tensim::kernels
