// Calls that reach each of the op's kernels.

#include "kernels/conv/conv2d/op.h"
#include "tests/kernels/example.h"
#include "tests/kernels/specs.h"

namespace tensim::kernels::testing {

const PartialTraffic kDeviceConv2dTraffic(DeviceConv2d::device_op_type(),
                                          [](const DeviceOp& op, size_t index) -> std::optional<double> {
                                            return index == 1 ? std::optional(unpadded_bytes(op.inputs[1]))
                                                              : std::nullopt;
                                          });

Examples examples(const Conv2d& /*op*/) {
  const auto with = [](Call call, const ConvOptions& options) {
    call.as<Conv2d>()->options = options;
    return call;
  };
  const auto depthwise = [](int64_t channels) {
    Call call = conv({.width = {.input = 131, .kernel = 4}}, channels, channels);
    call.as<Conv2d>()->groups = channels;
    call.drop_from(Conv2d::Bias);
    return call;
  };
  Call transposed = conv(square_window(1, 27, 4, 1, 2), 64, 32);
  transposed.as<Conv2d>()->spacing = {2, 2};
  transposed.inputs[0] = tiles({1, 1, 196, 64});
  return {
      {"ConvTransposed", transposed, {.matmul = 25 * 32}},
      {"ConvSplitInPlace",
       with(conv(square_window(4, 14, 3, 1, 1), 256, 256), {.scheme = MemoryLayout::BlockSharded}),
       {.matmul = 25 * 72 * 8}},
      {"ConvReusingRows",
       with(conv(square_window(4, 96, 3, 1, 1), 32, 32),
            {.activation_reuse = true, .scheme = MemoryLayout::HeightSharded}),
       {.matmul = 1152 * 9}},
      {"ConvPointwiseSharded",
       with(conv(square_window(2, 28, 1, 1, 0), 64, 128), {.scheme = MemoryLayout::BlockSharded}),
       {.matmul = 49 * 2 * 4}},
      {"ConvFolded", with(conv(square_window(1, 64, 4, 4, 0), 3, 96), {}), {.matmul = 8 * 2 * 3}},
      {"ConvDepthwiseLine", depthwise(512), {.fpu = 4 * 16 * 4}},
      {"ConvDepthwiseLineByTaps", depthwise(2560), {.fpu = 4 * 80 * 4}},
      {"Conv", conv(square_window(2, 28, 3, 1, 1), 64, 64), {.matmul = 49 * 18 * 2}},
      {"ConvStem", conv(square_window(1, 64, 7, 2, 3), 3, 64), {.matmul = 32 * 5 * 2}},
      {"ConvPointwise", conv(square_window(2, 28, 1, 1, 0), 64, 128), {.matmul = 49 * 2 * 4}},
      {"ConvDilated", conv(square_window(1, 20, 3, 1, 2, 2), 96, 32), {.matmul = 13 * 27}},
      {"ConvBlockSharded", conv(square_window(2, 14, 3, 2, 1), 512, 1024), {.matmul = 4 * 144 * 32}},
      {"ConvNarrowing", conv(square_window(1, 14, 3, 1, 1), 2048, 64), {.matmul = 7 * 576 * 2}},
      {"ConvSliced", conv(square_window(1, 1024, 3, 2, 1), 64, 32), {.matmul = 8192 * 18}},
      {"ConvWidthSharded", conv(square_window(1, 33, 3, 1, 18, 18), 2048, 256), {.matmul = 35 * 576 * 8}},
  };
}

}  // namespace tensim::kernels::testing
