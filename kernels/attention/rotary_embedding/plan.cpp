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

Refusal refusal(const RotaryEmbedding& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const RotaryEmbedding& params, Expansion& expansion) { expansion.launch(params); }

// It may read only a part of cos and sin.
double least_ns(const RotaryEmbedding& /*params*/, const DeviceOp& op, const sim::Board& board) {
  return least_dram_ns(std::span(op.inputs).first(1), op.outputs, board);
}

Description describe(const RotaryEmbedding& /*params*/, const DeviceOp& op) {
  const bool llama = op.has(RotaryEmbedding::Rotation);
  return {llama ? "RotaryEmbeddingLlama" : "RotaryEmbedding", "", llama ? CheckedOn::Both : CheckedOn::Neither};
}

std::string approximation(const RotaryEmbedding& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
