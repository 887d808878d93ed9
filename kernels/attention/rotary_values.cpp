// The values of rotary embedding. The second half of each row, negated, changes places with the first.
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {

// cos and sin have a row for each of a matrix's rows, or one for all.
Values compute(const RotaryEmbedding& /*params*/, const Evaluation& call) {
  const Values& x = call.input(0);
  const int64_t width = x.dim(-1);
  const int64_t half = width / 2;
  Values result = call.blank();
  const auto rotate = [&](int64_t first, int64_t end) {
    for (int64_t row = first; row < end; ++row) {
      const float* in = x.words() + row * width;
      const float* cos = call.input(1).words() + row % call.input(1).dim(-2) * width;
      const float* sin = call.input(2).words() + row % call.input(2).dim(-2) * width;
      float* out = result.words() + row * width;
      for (int64_t column = 0; column < half; ++column) {
        out[column] = in[column] * cos[column] - in[half + column] * sin[column];
        out[half + column] = in[half + column] * cos[half + column] + in[column] * sin[half + column];
      }
    }
  };
  parallel_chunks(x.size() / width, rotate, width);
  return result;
}

}  // namespace tensim::kernels
