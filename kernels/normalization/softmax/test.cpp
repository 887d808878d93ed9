// Calls that reach each of the op's kernels.

#include "kernels/normalization/softmax/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Softmax& /*op*/) {
  const TensorSpec x = tiles({2, 100, 200});
  const TensorSpec wide = tiles({32, 32768});
  const TensorSpec shards = by_height(tiles({512, 128}), {4, 2});
  return {
      {"Softmax", same_shape(Softmax{2}, x), {.fpu = 3 * 56, .sfpu = 56}},
      {"SoftmaxUnstable", same_shape(Softmax{2, false}, x), {.fpu = 2 * 56, .sfpu = 56}},
      {"SoftmaxOuter", same_shape(Softmax{0}, x), {.sfpu = 56}},
      {"SoftmaxDown", same_shape(Softmax{1}, x), {.sfpu = 56}},
      {"SoftmaxFarDown", same_shape(Softmax{0}, tiles({4096, 64})), {.sfpu = 512}},
      {"SoftmaxOfFiveDimensions", same_shape(Softmax{4}, tiles({2, 1, 1, 100, 200})), {.sfpu = 56}},
      {"SoftmaxMasked", {Softmax{2, true, 0.5}, {x, tiles({2, 1, 200})}, {x}}, {.sfpu = 56}},
      {"SoftmaxStreamed", same_shape(Softmax{1}, wide), {.sfpu = 2048}},
      {"SoftmaxStreamedUnstable", same_shape(Softmax{1, false}, wide), {.sfpu = 2048}},
      {"SoftmaxOfShards", same_shape(Softmax{1}, shards), {.sfpu = 64}},
      {"SoftmaxSharded", DeviceOp{Softmax{1}, {shards}, {shards}}, {.sfpu = 64}},
  };
}

}  // namespace tensim::kernels::testing
