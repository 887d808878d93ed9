// Launches that reach each of the op's kernels.

#include "kernels/conv/fold/folding.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Fold& /*op*/) {
  const auto fold = [](int64_t stride, const TensorSpec& image) {
    const Fold params{stride, stride};
    return DeviceOp{params, {image}, {folded(params, image)}};
  };
  return {
      {"FoldRows", fold(4, rows({2, 64, 64, 3}))},
      {"FoldTiles", fold(2, tiles({1, 64, 64, 64}))},
      {"FoldShards", fold(2, by_height(rows({1, 32, 32, 64}), {4, 2}))},
  };
}

}  // namespace tensim::kernels::testing
