// What sampling takes, and its one launch.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/reduction/sampling/op.h"

namespace tensim::kernels {

Refusal refusal(const Sampling& /*params*/, const Call& call) {
  const TensorSpec& scores = call.input(Sampling::Scores);
  const TensorSpec& tokens = call.input(Sampling::Tokens);
  if (!scores.tiled() || scores.dtype != DataType::BFloat16 || scores.batches() != 1 || scores.dim(-2) > kTileSide ||
      scores.dim(-1) % kTileSide != 0)
    return "the scores must be bfloat16 tiles of [1, 1, users, 32 * n], with at most 32 users";
  if (tokens.tiled() || !is_integer(tokens.dtype) || tokens.shape != scores.shape)
    return "the indices must be row-major integers of the scores' shape";
  const bool has_all = std::ranges::all_of(
      std::span(call.inputs).subspan(2), [&](const TensorSpec& numbers) { return numbers.volume() == scores.dim(-2); });
  return has_all ? nullptr : "k, p and temp must have a number for each user";
}

void expand(const Sampling& /*params*/, Expansion& expansion) {
  DeviceOp op(expansion.call(), Sampling{.copies_index_rows = true});
  op.drop_from(Sampling::Counts);
  expansion.launch(op);
}

Description describe(const Sampling& /*params*/, const DeviceOp& /*op*/) {
  return {"Sampling", "", CheckedOn::Neither, {"reader_values_indices_tensor", "sampling", "writer_interleaved"}};
}

std::string approximation(const Sampling& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return "timed as if the likeliest token were drawn at once";
}

}  // namespace tensim::kernels
