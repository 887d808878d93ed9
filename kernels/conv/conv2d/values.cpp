// A convolution's values, and the form of the weights that it reads.

#include "kernels/conv/conv2d/op.h"
#include "kernels/conv/taps.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

// Each channel has a filter of its own, so there is no matrix to multiply.
void convolve_depthwise(const Taps& taps, const Values& image, const Values& weights, const Multiplier& multiplier,
                        Values& result) {
  const int64_t channels = image.dim(-1);
  const int count = multiplier.fidelity ? phases(*multiplier.fidelity) : 0;
  const int top_bits = count == 0 ? 23 : 6;
  const int all_bits = count == 0 ? 23 : count > 2 ? 10 : 6;
  const int with_top = count == 0 ? 23 : count > 1 ? 9 : 4;
  const int with_rest = count > 3 ? 9 : 4;
  const auto convolve = [&](int64_t first, int64_t end) {
    for (int64_t pixel = first; pixel < end; ++pixel) {
      float* out = result.words() + pixel * channels;
      std::fill_n(out, channels, 0);
      taps.for_each(pixel, [&](int64_t tap, int64_t source) {
        if (source < 0) return;
        const float* in = image.words() + source * channels;
        const float* filter = weights.words() + tap * channels;
        for (int64_t channel = 0; channel < channels; ++channel) {
          const float top = truncated(in[channel], top_bits);
          const float rest = truncated(in[channel], all_bits) - top;
          out[channel] += top * truncated(filter[channel], with_top) + rest * truncated(filter[channel], with_rest);
        }
        if (!multiplier.wide_dst) std::transform(out, out + channels, out, to_bfloat16<Rounding::Packer>);
      });
    }
  };
  parallel_chunks(result.size() / channels, convolve, channels * taps.count());
}

// Each window becomes a row of a matrix, a block of pixels at a time.
void convolve_groups(const Taps& taps, const Values& image, const Values& weights, int64_t groups,
                     const Multiplier& multiplier, Values& result) {
  const int64_t inputs = image.dim(-1) / groups;
  const int64_t outputs = result.dim(-1) / groups;
  const int64_t depth = taps.count() * inputs;
  const int64_t pixels = result.size() / result.dim(-1);
  const int64_t height = ceil_div(pixels, ceil_div(pixels, kProductBlock));
  const int64_t down = ceil_div(pixels, height);
  // With few pixels, only the channels can be shared between threads.
  const int64_t width =
      down * groups > 4 ? 4 * kProductBlock : std::min(kProductBlock, round_up(ceil_div(outputs, 2), kTileSide));
  const int64_t across = ceil_div(outputs, width);
  parallel_for(groups * down * across, [&](int64_t task) {
    const int64_t group = task / across / down;
    const int64_t first = task / across % down * height;
    const int64_t rows = std::min(height, pixels - first);
    Values windows({rows, depth}, DataType::Float32);
    for (int64_t row = 0; row < rows; ++row) {
      taps.for_each(first + row, [&](int64_t tap, int64_t source) {
        float* to = windows.words() + row * depth + tap * inputs;
        source < 0 ? std::fill_n(to, inputs, 0)
                   : std::copy_n(image.words() + source * image.dim(-1) + group * inputs, inputs, to);
      });
    }
    const Matrix filters{weights.words() + group * outputs, depth, outputs, result.dim(-1)};
    const int64_t column = task % across * width;
    multiply({windows.words(), rows, depth, depth}, filters.block(0, depth, column, width),
             result.words() + first * result.dim(-1) + group * outputs + column, result.dim(-1), multiplier);
  });
}

}  // namespace

Values prepare_conv_weights(const PrepareConvWeights& params, const Values& weights) {
  const int64_t taps = weights.dim(2) * weights.dim(3);
  const int64_t each = weights.dim(0) / params.groups;
  Values grouped = weights.reshaped({params.groups, each, weights.dim(1), taps});
  if (params.mirrored)
    grouped = read_strided(grouped, grouped.shape(), {each * weights.dim(1) * taps, weights.dim(1) * taps, taps, -1},
                           taps - 1);
  const Values ordered = permuted(grouped, params.transposed ? std::vector{3, 1, 0, 2} : std::vector{3, 2, 0, 1});
  return ordered.reshaped({weights.dim(2), weights.dim(3), ordered.dim(1), ordered.dim(2) * ordered.dim(3)});
}

Values compute(const Conv2d& params, const Evaluation& call) {
  const Values image = as_floats(call.input(Conv2d::Image));
  const Values weights = as_floats(call.input(Conv2d::Weight));
  const Taps taps(params.window, params.spacing);
  Values result(call.output_shape(), DataType::Float32);
  const int64_t channels = result.dim(-1);
  if (params.groups == image.dim(-1) && params.groups == channels) {
    convolve_depthwise(taps, image, weights, call.multiplier(), result);
  } else {
    convolve_groups(taps, image, weights, params.groups, call.multiplier(), result);
  }
  if (call.op.has(Conv2d::Bias))
    add_bias(as_floats(call.input(Conv2d::Bias)).words(), result.size() / channels, channels, result.words(), channels);
  activate(params.activation, result);
  return result;
}

}  // namespace tensim::kernels
