// The values of an upsampled image.

#include "kernels/conv/upsample/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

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

Values compute(const Upsample& params, const Evaluation& call) {
  const Values& x = call.input();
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
