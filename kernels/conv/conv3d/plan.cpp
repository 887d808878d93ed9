// What a convolution of volumes takes, and its one launch.

#include <algorithm>

#include "kernels/conv/conv3d/op.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

std::optional<int64_t> Conv3d::point_under(int64_t batch, std::array<int64_t, 3> output,
                                           std::array<int64_t, 3> tap) const {
  int64_t point = batch;
  for (size_t dim = 0; dim < 3; ++dim) {
    const WindowAxis& axis = axes[dim];
    const int64_t place = output.at(dim) * axis.stride + tap.at(dim) * axis.dilation - axis.pad_before;
    if (!replicates && (place < 0 || place >= axis.input)) return std::nullopt;
    point = point * axis.input + std::clamp<int64_t>(place, 0, axis.input - 1);
  }
  return point;
}

Refusal refusal(const Conv3d& params, const Call& call) {
  const TensorSpec& input = call.input(Conv3d::Volume);
  const TensorSpec& weights = call.input(Conv3d::Weight);
  const int64_t outputs = call.outputs[0].dim(-1);
  if (input.tiled() || input.sharded()) return "the input must be row-major and interleaved";
  if (!weights.tiled() || weights.batches() != 1 || weights.dim(-2) != params.taps() * input.dim(-1) ||
      weights.dim(-1) != outputs)
    return "the weights must be tiles, with a row for each tap of each input channel and a column for each output "
           "channel";
  if (call.has(Conv3d::Bias) && (!call.input(Conv3d::Bias).tiled() || call.input(Conv3d::Bias).dim(-1) != outputs))
    return "the bias must be tiles, with a column for each output channel";
  if (input.dim(-1) % params.in_block != 0) return "C_in_block must divide the input channels";
  const bool divides = params.out_block % kTileSide == 0 && round_up(outputs, kTileSide) % params.out_block == 0;
  return divides ? nullptr : "C_out_block must be a multiple of 32 that divides the padded output channels";
}

void expand(const Conv3d& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const Conv3d& params, const DeviceOp& /*op*/) {
  return {"Conv3d",
          fmt::format("{}x{}x{}", params.axes.at(0).kernel, params.axes.at(1).kernel, params.axes.at(2).kernel),
          CheckedOn::Neither,
          {"reader_vol2col", "compute", "writer"}};
}

std::string approximation(const Conv3d& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return "each core is timed as reading its own weights, though they are multicast, and a block's window in one go";
}

}  // namespace tensim::kernels
