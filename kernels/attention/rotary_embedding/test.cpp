// Calls that reach each of the op's kernels.

#include "kernels/attention/rotary_embedding/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const RotaryEmbedding& /*op*/) {
  const TensorSpec q = tiles({2, 8, 256, 64});
  const TensorSpec angles = tiles({1, 1, 256, 64});
  return {
      {"Rotary", {RotaryEmbedding{}, {q, angles, angles, tiles({32, 32})}, {q}}, {.matmul = 256, .fpu = 3 * 256}},
  };
}

}  // namespace tensim::kernels::testing
