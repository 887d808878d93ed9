// Calls that reach each of the op's kernels.

#include "kernels/attention/sdpa/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Sdpa& /*op*/) {
  const TensorSpec q = tiles({2, 8, 256, 64});
  const TensorSpec kv = tiles({2, 2, 256, 64});
  return {
      {"Sdpa",
       {Sdpa{.q_chunk = 64, .k_chunk = 128}, {q, kv, kv, tiles({2, 1, 256, 256})}, {q}},
       {.matmul = 16 * 64 * 4, .sfpu = 16 * 64}},
      {"SdpaCausal", {Sdpa{.causal = true}, {q, kv, kv}, {q}}, {.matmul = 16 * 36 * 4, .sfpu = 16 * 36}},
  };
}

}  // namespace tensim::kernels::testing
