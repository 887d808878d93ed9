// Calls that reach each of the op's kernels.

#include "kernels/attention/rotary_embedding/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

// With a token it reads one row of tiles of cos and of sin.
const PartialTraffic kRotaryTraffic(RotaryEmbedding::device_op_type(),
                                    [](const DeviceOp& op, size_t index) -> std::optional<double> {
                                      if (index == 0 || !op.as<RotaryEmbedding>()->token) return std::nullopt;
                                      return unpadded_bytes(op.inputs[index]) /
                                             static_cast<double>(op.inputs[index].dim(-2));
                                    });

Examples examples(const RotaryEmbedding& /*op*/) {
  const TensorSpec q = tiles({2, 8, 256, 64});
  const TensorSpec angles = tiles({1, 1, 256, 64});
  const TensorSpec narrow = tiles({1, 2, 64, 32});
  const TensorSpec narrow_angles = tiles({1, 1, 64, 32});
  const TensorSpec local = by_height(q, {8, 2});
  const TensorSpec users = by_height(tiles({1, 8, 8, 64}), {8, 1});
  const TensorSpec own = by_height(tiles({1, 8, 1, 64}), {8, 1});
  return {
      {"RotaryHalves", {RotaryEmbedding{}, {q, angles, angles}, {q}}, {.fpu = 3 * 256}},
      {"RotaryToken", {RotaryEmbedding{.token = 40}, {q, angles, angles}, {q}}, {.fpu = 3 * 256}},
      {"RotaryOneTile", {RotaryEmbedding{}, {narrow, narrow_angles, narrow_angles}, {narrow}}, {.matmul = 4}},
      {"RotaryHalvesSharded", {RotaryEmbedding{}, {local, angles, angles}, {local}}, {.fpu = 3 * 256}},
      {"RotaryHfDecode", {RotaryEmbedding{.hugging_face = true}, {users, own, own}, {users}}, {.fpu = 3 * 16}},
      {"RotaryFusedDecode",
       {RotaryEmbedding{.with_keys = true}, {users, own, own, by_height(tiles({256, 32}), {8, 1})}, {users}},
       {.matmul = 32}},
      {"Rotary", {RotaryEmbedding{}, {q, angles, angles, tiles({32, 32})}, {q}}, {.matmul = 256, .fpu = 3 * 256}},
  };
}

}  // namespace tensim::kernels::testing
