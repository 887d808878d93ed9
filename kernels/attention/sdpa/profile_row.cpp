// Rows of attention.

#include <algorithm>
#include <ranges>

#include "kernels/attention/sdpa/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// Each user's pages of a cache are spread over the banks as those of a plain tensor are.
void keep_keys(Row& row, int64_t length) {
  for (TensorSpec* cache : {&row.input(1), &row.input(2)}) {
    cache->shape = {row.input().dim(0), cache->dim(1), length, cache->dim(3)};
    cache->padded_to.clear();
  }
}

// Chunked prefill attends to all that came before it in a paged cache, and to itself.
void read_chunked(Row& row) {
  const int64_t cached = row.input(1).dim(0) * row.input(1).dim(2);
  const int64_t before = std::clamp<int64_t>(row["chunk_start_idx"].integer(0), 0, cached);
  keep_keys(row, before + row.input().dim(2));
  if (!row["chunk_start_idx"]) row.approximation = "the chunk's position is in a tensor, and is taken as 0";
}

// After the keys, integers are a page table or the bounds of windows, and a sink is one column wide.
void read_sdpa(Row& row) {
  const auto later = [&](auto matches) -> std::optional<TensorSpec> {
    const auto others = row.op.inputs | std::views::drop(2);
    const auto found = std::ranges::find_if(others, matches);
    return found == others.end() ? std::nullopt : std::optional(*found);
  };
  const auto indices = later([](const TensorSpec& tensor) { return is_integer(tensor.dtype); });
  const auto sink = later([](const TensorSpec& tensor) { return !is_integer(tensor.dtype) && tensor.dim(-1) == 1; });
  keep_attention_operands(row);
  Sdpa sdpa = read_attention_config(row);
  if (const int64_t window = row["sliding_window_size"].integer(0); window > 0) sdpa.sliding_window = window;

  const bool chunked = row["chunk_start_idx"] || (indices && sdpa.causal && !row["is_windowed"].flag());
  if (chunked) {
    read_chunked(row);
    sdpa.causal = true;
  } else if (indices) {
    sdpa.sliding_window = ceil_div(row.input(1).dim(2), std::max<int64_t>(indices->dim(-1) - 1, 1));
    row.approximation = "the windows' bounds are in a tensor, so they are timed as a sliding window of their mean size";
  }
  const auto mask = row.op.inputs.size() > 3 ? std::optional(row.input(3)) : std::nullopt;
  row.op.set_inputs(
      {row.input(0), row.input(1), row.input(2), mask, std::nullopt, chunked ? indices : std::nullopt, sink});
  row.op.params = sdpa;
}

// Each chip has all the keys, and takes an early and a late part of the queries.
void read_distributed_sdpa(Row& row) {
  keep_attention_operands(row);
  row.keep_inputs(3);
  const int64_t all = row.input().dim(2);
  row.input().shape[2] = row.output().dim(2);
  row.input().padded_to.clear();
  keep_keys(row, (all + row.output().dim(2)) / 2);
  Sdpa sdpa = read_attention_config(row);
  sdpa.causal = true;
  row.op.params = sdpa;
}

// Two sequences, which attend to each other as if they were one.
void read_joint_sdpa(Row& row) {
  row.keep_inputs(6);
  for (size_t index = 0; index < 3; ++index) {
    row.input(index).shape[2] = row.input(index).padded_height() + row.input(index + 3).padded_height();
    row.input(index).padded_to.clear();
  }
  row.keep_inputs(3);
  row.op.outputs.resize(1);
  row.output().shape[2] = row.input().dim(2);
  row.output().padded_to.clear();
  read_sdpa(row);
}

}  // namespace

std::vector<RowReader> row_readers(const Sdpa& /*op*/) {
  return {{{"SDPA", "ScaledDotProductAttention", "WindowedScaledDotProductAttention"}, read_sdpa},
          {{"RingDistributedSdpa", "RingDistributedScaledDotProductAttention"},
           read_distributed_sdpa,
           "timed as attention for queries from the middle of the sequence"},
          {{"JointSDPA", "JointScaledDotProductAttention"},
           read_joint_sdpa,
           "timed as attention over one joined sequence"}};
}

}  // namespace tensim::runtime
