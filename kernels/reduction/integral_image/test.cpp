// A launch that reaches the op's kernels.

#include "kernels/reduction/integral_image/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const IntegralImage& /*op*/) {
  const TensorSpec image = tiles({1, 12, 40, 256});
  return {{"IntegralImage", DeviceOp(IntegralImage(), {image}, {image}), {.fpu = 12 * 2 * 8}}};
}

}  // namespace tensim::kernels::testing
