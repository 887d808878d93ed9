// The shapes that rotary embedding takes, and its one launch.

#include "kernels/attention/rotary_embedding/op.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"

namespace tensim::kernels {

Shape rotated_shape(ShapeRef input, ShapeRef cos, ShapeRef sin) {
  expect_rank("an input", input, 4);
  for (const ShapeRef table : {cos, sin})
    expect_shape("cos and sin", table, {1, 1, volume(table) == input[3] ? 1 : input[2], input[3]});
  return copy_of(input);
}

bool rotates_in_shards(const RotaryEmbedding& params, const OpTensors& op) {
  const bool has_kernel = params.hugging_face || op.has(RotaryEmbedding::Rotation);
  return has_kernel && op.inputs[0].in_l1_shards() && op.input(RotaryEmbedding::Cos).in_l1_shards();
}

Refusal refusal(const RotaryEmbedding& /*params*/, const Call& /*call*/) { return nullptr; }

// Which token it is does not change the time.
void expand(const RotaryEmbedding& params, Expansion& expansion) {
  RotaryEmbedding launched = params;
  const bool has_one_row = expansion.input(RotaryEmbedding::Cos).dim(-2) < expansion.input().dim(-2);
  if (params.token || (has_one_row && !expansion.call().has(RotaryEmbedding::Rotation))) launched.token = 0;
  DeviceOp op(expansion.call(), launched);
  op.drop_from(RotaryEmbedding::Keys);
  op.outputs.resize(1);
  expansion.launch(op);
}

// It may read only a part of cos and sin.
double least_ns(const RotaryEmbedding& /*params*/, const DeviceOp& op, const sim::Board& board) {
  return least_dram_ns(std::span(op.inputs).first(1), op.outputs, board);
}

Description describe(const RotaryEmbedding& params, const DeviceOp& op) {
  if (op.has(RotaryEmbedding::Rotation)) {
    return {
        params.with_keys ? "RotaryEmbeddingLlamaFusedQK" : "RotaryEmbeddingLlama",
        "",
        CheckedOn::Both,
        {"rotary_embedding_llama", "rotary_embedding_llama_sharded", "rotary_embedding_llama_sharded_row_major",
         "reader_rotary_embedding_llama_interleaved_start_id", "writer_rotary_embedding_llama_interleaved_start_id"}};
  }
  if (params.hugging_face) {
    return {"RotaryEmbeddingHf",
            "",
            CheckedOn::Blackhole,
            {"rotary_embedding_hf", "rotary_embedding_hf_sharded", "rotary_embedding_hf_single_tile_sharded",
             "rotary_embedding_single_tile", "reader_rotary_embedding_hf_interleaved",
             "reader_rotary_embedding_hf_sharded", "reader_rotary_embedding_hf_single_tile_sharded",
             "reader_rotary_embedding_hf_single_tile_interleaved_start_id", "writer_rotary_embedding_hf_interleaved"}};
  }
  return {"RotaryEmbedding",
          "",
          CheckedOn::Both,
          {"rotary_embedding", "rotary_embedding_single_tile", "reader_rotary_embedding_interleaved_start_id",
           "reader_rotary_embedding_interleaved_start_id_sharded",
           "reader_rotary_embedding_single_tile_interleaved_start_id",
           "reader_rotary_embedding_single_tile_interleaved_start_id_sharded",
           "writer_rotary_embedding_interleaved_start_id"}};
}

// A profile does not say whether its release gives each head a core.
std::string approximation(const RotaryEmbedding& params, const DeviceOp& op, const sim::Board& board) {
  const TensorSpec& x = op.inputs[0];
  const bool could_spread = op.has(RotaryEmbedding::Rotation) && !rotates_in_shards(params, op) && x.dim(-3) > 1 &&
                            x.rows() / kTileSide <= board.grid.cores();
  return could_spread ? "a position's heads are timed on one core, as in releases before 0.81" : "";
}

}  // namespace tensim::kernels
