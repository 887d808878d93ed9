// Calls that reach each of the op's kernels.

#include "kernels/core/expansion.h"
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
  const TensorSpec across = by_width(tiles({32, 2048}), {8, 2});
  const auto before_gather = [](const TensorSpec& input, bool rms) {
    return DeviceOp{LayerNorm{rms, 0, NormStage::BeforeGather}, {input}, {tiles({input.rows(), rms ? 32 : 64})}};
  };
  const auto after_gather = [](const TensorSpec& input, bool rms) {
    DeviceOp op{LayerNorm{rms, 0, NormStage::AfterGather}, {}, {input}};
    op.set_inputs({input, std::nullopt, tiles({input.dim(-1)}), std::nullopt, tiles({input.rows(), 128})});
    return op;
  };
  return {
      {"LayerNorm", layer_norm(x, false), {.fpu = 8 * 56}},
      {"RmsNorm", same_shape(LayerNorm{.rms = true}, x), {.fpu = 3 * 56}},
      {"LayerNormStreamed", layer_norm(wide, false), {.fpu = 8 * 1024, .sfpu = 1024}},
      {"RmsNormStreamed", layer_norm(wide, true), {.fpu = 5 * 1024, .sfpu = 1024}},
      {"LayerNormSharded", layer_norm(shards, false), {.fpu = 8 * 128}},
      {"RmsNormWidthSharded", layer_norm(by_width(tiles({32, 2048}), {8, 4}), true), {.fpu = 6 * 64}},
      {"RmsNormRaggedShards",
       layer_norm(sharded(tiles({96, 200}), MemoryLayout::WidthSharded, {4, 1}, 96, 64), true),
       {.fpu = 6 * 21}},
      {"LayerNormRowMajor",
       same_shape(LayerNorm{}, with_layout(tiles({2, 40, 320}), Layout::RowMajor)),
       {.fpu = 5 * 40}},
      {"NormStatistics", before_gather(tiles({128, 512}), false), {.fpu = 3 * 64}},
      {"NormStatisticsSharded", before_gather(across, true), {.fpu = 2 * 64}},
      {"NormFromStatistics", after_gather(tiles({128, 512}), false), {.fpu = 3 * 64}},
      {"NormFromStatisticsSharded", after_gather(across, true), {.fpu = 2 * 64}},
  };
}

}  // namespace tensim::kernels::testing
