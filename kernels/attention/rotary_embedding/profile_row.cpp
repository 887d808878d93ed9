// Rows of rotary embedding.

#include "kernels/attention/rotary_embedding/op.h"
#include "kernels/attention/user_shards.h"
#include "runtime/device_profile/row_reader.h"
#include "runtime/device_profile/shards.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_rotary(Row& row) {
  row.keep_inputs(3);
  row.op.params = RotaryEmbedding{.token = row["token_idx"] ? std::optional<int64_t>(0) : std::nullopt};
}

void read_hugging_face_rotary(Row& row) {
  row.keep_inputs(3);
  row.op.params = RotaryEmbedding{.hugging_face = true};
}

void read_llama_rotary(Row& row) {
  row.keep_inputs(4);
  row.op.params = RotaryEmbedding{};
}

// The operands are q, k, cos, sin and the matrix.
void read_fused_rotary(Row& row) {
  row.keep_inputs(5);
  row.op.inputs.erase(row.op.inputs.begin() + 1);
  row.op.outputs.resize(1);
  shard_by_user(row.input(), row.board);
  shard_by_user(row.output(), row.board);
  for (TensorSpec& table : std::span(row.op.inputs).subspan(1)) {
    if (table.sharded() && !table.memory.shard) table.memory.shard = even_shards(table, row.record.cores, row.board);
  }
  row.op.params = RotaryEmbedding{.with_keys = true};
}

}  // namespace

std::vector<RowReader> row_readers(const RotaryEmbedding& /*op*/) {
  return {{{"RotaryEmbedding"}, read_rotary},
          {{"RotaryEmbeddingHf"}, read_hugging_face_rotary},
          {{"RotaryEmbeddingLlama"}, read_llama_rotary},
          {{"RotaryEmbeddingIndexed"}, read_llama_rotary, "timed with the kernels of RotaryEmbeddingLlama"},
          {{"RotaryEmbeddingLlamaFusedQK"}, read_fused_rotary}};
}

}  // namespace tensim::runtime
