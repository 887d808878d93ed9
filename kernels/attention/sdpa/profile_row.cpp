// Rows of attention.

#include <algorithm>

#include "kernels/attention/sdpa/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_sdpa(Row& row) {
  keep_attention_operands(row);
  Sdpa sdpa = read_attention_config(row);

  // Chunked prefill reads a paged cache: all that came before, and on average half of this chunk.
  if (row["chunk_start_idx"]) {
    const int64_t before =
        std::clamp<int64_t>(row["chunk_start_idx"].integer(0), 0, row.input(1).dim(0) * row.input(1).dim(2));
    const int64_t length = before == 0 ? row.input().dim(2) : round_up(before + row.input().dim(2) / 2, sdpa.k_chunk);
    for (TensorSpec* cache : {&row.input(1), &row.input(2)}) {
      cache->shape = {row.input().dim(0), cache->dim(1), length, cache->dim(3)};
      cache->padded_to.clear();
    }
    sdpa.causal = before == 0;
    if (before > 0) row.approximation = "chunked prefill is timed as plain attention over the mean length";
  }
  if (row["sliding_window_size"].integer(0) > 0) row.approximation = "the sliding window is ignored";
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
  return {{{"SDPA", "ScaledDotProductAttention"}, read_sdpa},
          {{"JointSDPA", "JointScaledDotProductAttention"},
           read_joint_sdpa,
           "timed as attention over one joined sequence"}};
}

}  // namespace tensim::runtime
