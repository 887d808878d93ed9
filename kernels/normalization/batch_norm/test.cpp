// Calls that reach each of the op's kernels.

#include "kernels/normalization/batch_norm/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const BatchNorm& /*op*/) {
  const TensorSpec channel = tiles({1, 6, 1, 1});
  return {
      {"BatchNorm",
       {BatchNorm{}, {tiles({2, 6, 56, 56}), channel, channel, channel, channel}, {tiles({2, 6, 56, 56})}},
       {.fpu = 4 * 48}},
      {"BatchNormOnSfpu",
       {BatchNorm{}, {tiles({2, 6, 56, 56}), channel, channel}, {tiles({2, 6, 56, 56})}, {.fp32_dest_acc = true}},
       {.sfpu = 2 * 48}},
  };
}

}  // namespace tensim::kernels::testing
