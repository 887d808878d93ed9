// A pool's values.

#include <algorithm>
#include <cmath>

#include "kernels/conv/pool2d/op.h"
#include "kernels/conv/taps.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {
namespace {

// The taps of one window that lie in the image or its padding, and not in what ceil_mode added.
int64_t padded_taps(const WindowAxis& axis, int64_t output, int64_t overhang) {
  return std::min(axis.kernel, ceil_div(axis.padded_input() - overhang - output * axis.stride, axis.dilation));
}

// The first of equal maxima counts.
Values places_of_maxima(const Window& window, const Values& image, const Values& maxima, DataType dtype) {
  const Taps taps(window, {1, 1});
  const int64_t channels = image.dim(-1);
  Values places(maxima.shape(), dtype);
  for_each_row(maxima, channels, [&](int64_t pixel) {
    for (int64_t channel = 0; channel < channels; ++channel) {
      int64_t found = -1;
      taps.for_each(pixel, [&](int64_t /*tap*/, int64_t source) {
        if (found < 0 && source >= 0 &&
            !is_greater(maxima.words()[pixel * channels + channel], image.words()[source * channels + channel]))
          found = source;
      });
      places.words()[pixel * channels + channel] =
          integer_word(found % (window.height.input * window.width.input), dtype);
    }
  });
  return places;
}

}  // namespace

std::vector<Values> compute(const Pool2d& params, const Evaluation& call) {
  const Values image = as_floats(call.input());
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
        count = padded_taps(window.height, pixel / window.width.output() % window.height.output(), params.overhang[0]) *
                padded_taps(window.width, pixel % window.width.output(), params.overhang[1]);
      }
      for (float& sum : out) sum /= static_cast<float>(params.divisor.value_or(count));
    }
  };
  parallel_chunks(window.output_pixels(), pool, channels * taps.count());
  if (call.op.outputs.size() == 1) return listed(std::move(result));
  return {result, places_of_maxima(window, image, result, call.op.outputs[1].dtype)};
}

}  // namespace tensim::kernels
