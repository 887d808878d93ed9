// Rows of attention and the ops that split and join its heads.
#include <algorithm>

#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

// Leaves q, k, v and a mask if there is one.
void keep_attention_operands(Row& row) {
  row.drop_index_inputs(2);
  std::vector<TensorSpec>& inputs = row.op.inputs;
  // Latent attention reads v out of k.
  if (row["use_mla"].flag() && (inputs.size() == 2 || inputs[2].dim(-2) != inputs[1].dim(-2)))
    inputs.insert(inputs.begin() + 2, inputs[1]);
  if (row["head_dim_v"].integer(0) > 0)
    row.input(2).shape.back() = std::min(row.input(2).dim(-1), row["head_dim_v"].positive());
  // An attention sink, which may follow, is one tile wide.
  const bool has_mask = inputs.size() > 3 && !row["is_causal"].flag() && inputs[3].dim(-1) > 1;
  row.keep_inputs(has_mask ? 4 : 3);
}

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

void read_sdpa_decode(Row& row) {
  keep_attention_operands(row);
  const Attribute config = row["program_config"];
  SdpaDecode sdpa{.scale = row["scale"].number(),
                  .paged = row["paged_attention"].flag(),
                  .k_chunk = std::max<int64_t>(row["k_chunk_size"].integer(config["k_chunk_size"].integer(0)), 0),
                  .max_cores_per_head = std::max<int64_t>(config["max_cores_per_head_batch"].integer(0), 0),
                  .grid = config["compute_with_storage_grid_size"].grid_size(),
                  .approximate_exp = config["exp_approx_mode"].flag(true)};
  const Shape positions = row["cur_pos"].integers();
  if (!positions.empty()) {
    sdpa.position = std::max<int64_t>(std::ranges::max(positions), 0);
  } else if (row["is_causal"].flag(true)) {
    sdpa.position = row.decode_position;
    if (!sdpa.position)
      row.approximation = "the position is not in the file, so the cache is taken as full (see --decode-position)";
  }
  row.op.params = sdpa;
}

template <bool Decode>
void read_create_heads(Row& row) {
  row.drop_index_inputs(1);
  // A second input is kv, unless it is a preallocated output.
  row.keep_inputs(!Decode && row.op.inputs.size() > 1 && row.input(1).shape != row.output().shape ? 2 : 1);
  const bool looks_transposed = row.op.outputs.size() > 1 && row.output(1).dim(-1) != row.output().dim(-1);
  row.op.params = CreateHeads{Decode, row["transpose_k_heads"].flag(looks_transposed)};
}

template <bool Decode>
void read_concat_heads(Row& row) {
  row.keep_inputs(1);
  row.op.params = ConcatHeads{Decode};
}

template <size_t Operands>
void read_rotary(Row& row) {
  row.keep_inputs(Operands);
  row.op.params = RotaryEmbedding{};
}

// The operands are q, k, cos, sin and the matrix, with q and k on different cores.
void read_fused_rotary(Row& row) {
  row.keep_inputs(5);
  row.op.inputs.erase(row.op.inputs.begin() + 1);
  row.op.outputs.resize(1);
  read_rotary<4>(row);
}

}  // namespace

Sdpa read_attention_config(const Row& row) {
  const Attribute config = row["program_config"];
  return {.causal = row["is_causal"].flag(),
          .scale = row["scale"].number(),
          .q_chunk = config["q_chunk_size"].positive(kTileSide),
          .k_chunk = config["k_chunk_size"].positive(kTileSide),
          .grid = config["compute_with_storage_grid_size"].grid_size(),
          .approximate_exp = config["exp_approx_mode"].flag(true)};
}

std::vector<RowReader> attention_readers() {
  return {
      {{"SDPA", "ScaledDotProductAttention"}, read_sdpa},
      {{"JointSDPA", "JointScaledDotProductAttention"}, read_joint_sdpa, "timed as attention over one joined sequence"},
      {{"SdpaDecode", "ScaledDotProductAttentionDecode", "ScaledDotProductAttentionGQADecode"}, read_sdpa_decode},
      {{"NlpCreateHeads", "NlpCreateQkvHeads", "CreateQKVHeads", "CreateQKVHeadsSeparateTensors",
        "SplitFusedQKVAndSplitHeads", "SplitQueryKeyValueAndSplitHeads", "NlpCreateHeadsFalcon7B",
        "NlpCreateQkvHeadsFalcon7B", "NlpCreateHeadsVit", "NlpCreateHeadsSegformer"},
       read_create_heads<false>},
      {{"NLPCreateHeadsDecode", "NLPCreateQKVHeadsDecode"}, read_create_heads<true>},
      {{"NLPConcatHeads", "ConcatenateHeads"}, read_concat_heads<false>},
      {{"NLPConcatHeadsDecode"}, read_concat_heads<true>},
      {{"RotaryEmbedding", "RotaryEmbeddingHf"}, read_rotary<3>},
      {{"RotaryEmbeddingLlama"}, read_rotary<4>},
      {{"RotaryEmbeddingLlamaFusedQK"}, read_fused_rotary, "q and k turn side by side, and are timed as q"},
  };
}

}  // namespace tensim::runtime
