// The parts of rows that the readers of several ops share.
#pragma once

#include "kernels/attention/sdpa/op.h"
#include "kernels/conv/window.h"
#include "kernels/core/activation.h"
#include "runtime/device_profile/row_reader.h"
#include "runtime/device_profile/shards.h"

namespace tensim::runtime {

inline constexpr int kLastDim = kRowRank - 1;

// TTNN moves the dimension to the end beforehand.
template <typename Params, size_t Operands>
void read_along_last_dim(Row& row) {
  row.keep_inputs(Operands);
  row.op.params = Params{kLastDim};
}

// Those in which the output is shorter than the input, or else the last.
std::vector<int> shrunk_dims(Row& row);

// Leaves q, k, v and a mask if there is one.
void keep_attention_operands(Row& row);
// The chunks, grid and scale of a row of attention.
kernels::Sdpa read_attention_config(const Row& row);

// A sharded program config gives the shard's size in tiles, and the grid that holds the shards.
void shard_by_config(Row& row);
double read_epsilon(const Row& row);

// Without an axis, the group is a column of the board if only that has its size.
kernels::ChipGroup read_group(const Row& row, int64_t chips);
// The dimension in which the two differ, and by what factor.
std::pair<int, int64_t> growth(const kernels::TensorSpec& part, const kernels::TensorSpec& whole);
int read_workers(const Row& row);

// These are in row_activations.cpp. The SFPU functions in an attribute such as op_chain, in order, and the first.
std::vector<kernels::Activation> read_activations(const Attribute& attribute);
std::optional<kernels::Activation> read_activation(const Attribute& attribute);

// These are in row_windows.cpp.
Attribute window_config(const Row& row);
kernels::Window read_window(const Attribute& config);
// Most versions print neither ceil_mode nor is_transpose, but the output's size gives them away.
kernels::Window read_window_for_output(Row& row);
// The cores that a window's config names, for an input that no earlier row made.
void shard_input_by_window(Row& row);

template <typename Params>
void read_box(Row& row) {
  row.keep_inputs(1);
  const Attribute ends = row.attributes.any({"slice_end", "padded_slice_end"});
  if (!ends) throw Error("the attribute slice_end is missing");
  row.op.params = Params{to_row_rank(row.attributes.any({"slice_start", "padded_slice_start"}).integers(), 0),
                         to_row_rank(ends.integers(), 1)};
}

}  // namespace tensim::runtime
