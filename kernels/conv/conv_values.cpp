// The values of convolution, pooling and upsampling.
#include <algorithm>
#include <cmath>

#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

// Finds the input pixels under each window.
class Taps {
 public:
  Taps(const Window& window, Shape spacing) : window_(window), spacing_(std::move(spacing)) {}

  [[nodiscard]] int64_t count() const { return window_.height.kernel * window_.width.kernel; }

  // Visits (tap, input pixel) for one output pixel. The pixel is -1 in padding, and between a spaced input's pixels.
  template <typename Visit>
  void for_each(int64_t pixel, Visit visit) const {
    const int64_t x = pixel % window_.width.output();
    const int64_t y = pixel / window_.width.output() % window_.height.output();
    const int64_t image = pixel / window_.width.output() / window_.height.output();
    const int64_t height = ceil_div(window_.height.input, spacing_[0]);
    const int64_t width = ceil_div(window_.width.input, spacing_[1]);
    for (int64_t down = 0; down < window_.height.kernel; ++down) {
      const int64_t row = place(window_.height, spacing_[0], y, down);
      for (int64_t across = 0; across < window_.width.kernel; ++across) {
        const int64_t column = place(window_.width, spacing_[1], x, across);
        visit(down * window_.width.kernel + across,
              row < 0 || column < 0 ? -1 : (image * height + row) * width + column);
      }
    }
  }

 private:
  static int64_t place(const WindowAxis& axis, int64_t spacing, int64_t output, int64_t tap) {
    const int64_t at = output * axis.stride + tap * axis.dilation - axis.pad_before;
    if (at < 0 || at >= axis.input) return -1;
    return spacing == 1 ? at : at % spacing == 0 ? at / spacing : -1;
  }

  Window window_;
  Shape spacing_;
};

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

// The taps of one window that lie in the image or its padding, and not in what ceil_mode added.
int64_t padded_taps(const WindowAxis& axis, int64_t output, int64_t overhang) {
  return std::min(axis.kernel, ceil_div(axis.padded_input() - overhang - output * axis.stride, axis.dilation));
}

// Where an output pixel's centre falls: between `low` and `high`, `share` of the way to the latter.
struct Sample {
  int64_t low = 0;
  int64_t high = 0;
  float share = 0;

  Sample(int64_t output, int64_t scale, int64_t size) {
    const double centre = std::max((static_cast<double>(output) + 0.5) / static_cast<double>(scale) - 0.5, 0.0);
    low = static_cast<int64_t>(centre);
    high = std::min(low + 1, size - 1);
    share = static_cast<float>(centre - static_cast<double>(low));
  }
};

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
  const Values image = as_floats(call.input(0));
  const Values weights = as_floats(call.input(1));
  const Taps taps(params.window, call.details.spacing);
  Values result(call.output_shape(), DataType::Float32);
  const int64_t channels = result.dim(-1);
  if (params.groups == image.dim(-1) && params.groups == channels) {
    convolve_depthwise(taps, image, weights, call.multiplier(), result);
  } else {
    convolve_groups(taps, image, weights, params.groups, call.multiplier(), result);
  }
  if (call.inputs.size() > 2)
    add_bias(as_floats(call.input(2)).words(), result.size() / channels, channels, result.words(), channels);
  activate(params.activation, result);
  return result;
}

Values compute(const Pool2d& params, const Evaluation& call) {
  const Values image = as_floats(call.input(0));
  const Window& window = params.window;
  const Taps taps(window, {1, 1});
  const int64_t channels = image.dim(-1);
  Values result(call.output_shape(), DataType::Float32);
  const auto pool = [&](int64_t first, int64_t end) {
    for (int64_t pixel = first; pixel < end; ++pixel) {
      const std::span<float> out(result.words() + pixel * channels, channels);
      std::ranges::fill(out, params.average ? 0 : -INFINITY);
      int64_t count = 0;
      taps.for_each(pixel, [&](int64_t /*tap*/, int64_t source) {
        if (source < 0) return;
        ++count;
        const float* in = image.words() + source * channels;
        if (params.average) {
          std::ranges::transform(out, std::span(in, out.size()), out.begin(), std::plus());
        } else {
          std::ranges::transform(out, std::span(in, out.size()), out.begin(),
                                 [](float a, float b) { return a > b || std::isnan(a) ? a : b; });
        }
      });
      if (!params.average) continue;
      if (params.count_include_pad) {
        count = padded_taps(window.height, pixel / window.width.output() % window.height.output(),
                            call.details.overhang[0]) *
                padded_taps(window.width, pixel % window.width.output(), call.details.overhang[1]);
      }
      for (float& sum : out) sum /= static_cast<float>(count);
    }
  };
  parallel_chunks(window.output_pixels(), pool, channels * taps.count());
  return result;
}

Values compute(const Upsample& params, const Evaluation& call) {
  const Values& x = call.input(0);
  const Shape strides = strides_of(x.shape());
  if (!params.bilinear) {
    return read_strided(x, {x.dim(0), x.dim(1), params.scale_h, x.dim(2), params.scale_w, x.dim(3)},
                        {strides[0], strides[1], 0, strides[2], 0, 1});
  }
  const Values image = as_floats(x);
  Values result(call.output_shape(), DataType::Float32);
  parallel_for(result.dim(0) * result.dim(1), [&](int64_t row) {
    const Sample y(row % result.dim(1), params.scale_h, x.dim(1));
    const float* above = image.words() + row / result.dim(1) * strides[0] + y.low * strides[1];
    const float* below = above + (y.high - y.low) * strides[1];
    float* out = result.words() + row * result.dim(2) * x.dim(3);
    for (int64_t column = 0; column < result.dim(2); ++column) {
      const Sample at(column, params.scale_w, x.dim(2));
      for (int64_t channel = 0; channel < x.dim(3); ++channel) {
        const auto along = [&](const float* line) {
          return line[at.low * x.dim(3) + channel] * (1 - at.share) + line[at.high * x.dim(3) + channel] * at.share;
        };
        *out++ = along(above) * (1 - y.share) + along(below) * y.share;
      }
    }
  });
  return result;
}

}  // namespace tensim::kernels
