// Calls that reach each of the op's kernels.

#include "kernels/normalization/layer_norm/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const LayerNorm& /*op*/) {
  const TensorSpec x = tiles({2, 100, 200});
  const TensorSpec wide = tiles({32, 32768});
  const TensorSpec shards = by_block(tiles({256, 512}), {4, 2});
  const auto layer_norm = [](const TensorSpec& input, bool rms) {
    const TensorSpec weight = tiles({input.dim(-1)});
    return Call{LayerNorm{rms}, {input, input, weight, weight}, {input}, {.fp32_dest_acc = true}};
  };
  return {
      {"LayerNorm", layer_norm(x, false), {.fpu = 8 * 56}},
      {"RmsNorm", same_shape(LayerNorm{.rms = true}, x), {.fpu = 3 * 56}},
      {"LayerNormStreamed", layer_norm(wide, false), {.fpu = 8 * 1024}},
      {"RmsNormStreamed", layer_norm(wide, true), {.fpu = 6 * 1024}},
      {"LayerNormSharded", layer_norm(shards, false), {.fpu = 8 * 128}},
      {"RmsNormWidthSharded", layer_norm(by_width(tiles({32, 2048}), {8, 4}), true), {.fpu = 6 * 64}},
  };
}

}  // namespace tensim::kernels::testing
