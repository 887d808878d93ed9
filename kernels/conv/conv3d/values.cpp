// The windows of some output points become rows, which are multiplied by the weights.

#include <algorithm>

#include "kernels/conv/conv3d/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {
namespace {

// Into a row of zeros, in the order of the weights' rows.
void copy_window(const Conv3d& params, const Values& input, int64_t point, float* row) {
  const WindowAxis& height = params.axes[1];
  const WindowAxis& width = params.axes[2];
  const int64_t frame = point / (height.output() * width.output());
  const std::array output = {frame % params.axes[0].output(), point / width.output() % height.output(),
                             point % width.output()};
  const int64_t channels = input.dim(-1);
  for (int64_t tap = 0; tap < params.taps(); ++tap) {
    const std::array place = {tap / (height.kernel * width.kernel), tap / width.kernel % height.kernel,
                              tap % width.kernel};
    const std::optional<int64_t> source = params.point_under(frame / params.axes[0].output(), output, place);
    for (int64_t first = 0; source && first < channels; first += params.in_block)
      std::copy_n(input.words() + *source * channels + first, params.in_block,
                  row + first * params.taps() + tap * params.in_block);
  }
}

}  // namespace

Values compute(const Conv3d& params, const Evaluation& call) {
  const Values& weights = call.input(Conv3d::Weight);
  const Values* bias = call.optional(Conv3d::Bias);
  const int64_t depth = weights.dim(-2);
  const int64_t outputs = weights.dim(-1);
  Values result = call.blank();
  const int64_t points = result.size() / outputs;
  parallel_for(ceil_div(points, kProductBlock), [&](int64_t task) {
    const int64_t first = task * kProductBlock;
    const int64_t count = std::min(kProductBlock, points - first);
    std::vector<float> rows(count * depth);
    for (int64_t row = 0; row < count; ++row) copy_window(params, call.input(), first + row, &rows[row * depth]);
    float* const out = result.words() + first * outputs;
    multiply({rows.data(), count, depth, depth}, {weights.words(), depth, outputs, outputs}, out, outputs,
             call.multiplier());
    add_bias(bias != nullptr ? bias->words() : nullptr, count, outputs, out, outputs);
  });
  return result;
}

}  // namespace tensim::kernels
