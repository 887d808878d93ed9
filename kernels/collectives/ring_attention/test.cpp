// Calls that reach each of the op's kernels.

#include "kernels/collectives/ring_attention/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const RingAttention& /*op*/) {
  const ChipGroup line{{1, 4}, 1, 2};
  const TensorSpec heads = tiles({1, 4, 128, 64});
  return {
      {"RingAttention",
       {RingAttention{line, {.q_chunk = 64, .k_chunk = 64}}, {heads, heads, heads}, {heads}},
       {.matmul = 4 * 4 * 16 * 4}},
  };
}

}  // namespace tensim::kernels::testing
