// Calls that reach each of the op's kernels.

#include "kernels/attention/sdpa_decode/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const SdpaDecode& /*op*/) {
  const TensorSpec kv = tiles({2, 2, 256, 64});
  const TensorSpec one_step = tiles({1, 2, 8, 64});
  return {
      {"SdpaDecode", {SdpaDecode{.k_chunk = 64}, {one_step, kv, kv}, {one_step}}, {.matmul = 4 * 8 * 4}},
  };
}

}  // namespace tensim::kernels::testing
