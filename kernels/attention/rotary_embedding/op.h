// Rotary embedding: x * cos + rotated(x) * sin.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The Llama form rotates with a one-tile matrix. Without that, the halves of each row change places.
// A call with Keys has a second output for them, and cos and sin have their users after those of the input.
struct RotaryEmbedding {
  TENSIM_OP_WITH_OPERANDS(Input, Cos, Sin, Rotation, Keys);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Interleaved,
                                  .fidelity = UsualFidelity::HiFi4,
                                  .least_time = LeastTime::Own,
                                  .keeps_block_format = true};

  std::optional<int64_t> token;  // The one row of cos and sin that serves every row of the input.
  bool hugging_face = false;     // rotary_embedding_hf, which has a kernel of its own for decode.
  bool with_keys = false;        // Each user's keys turn at the same time, on another core.

  bool operator==(const RotaryEmbedding&) const = default;
};
BOOST_DESCRIBE_STRUCT(RotaryEmbedding, (), (token, hugging_face, with_keys))

// Whether each core has a user's heads, cos and sin in its own shards.
bool rotates_in_shards(const RotaryEmbedding& params, const OpTensors& op);

// The input is [B, H, S, D]. cos and sin are [1, 1, S, D], or one row for all of it.
Shape rotated_shape(ShapeRef input, ShapeRef cos, ShapeRef sin);

}  // namespace tensim::kernels
