// The second half of each row, negated, changes places with the first.

#include "kernels/attention/rotary_embedding/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {

// cos and sin have a row for each of a matrix's rows, or one for all.
Values compute(const RotaryEmbedding& params, const Evaluation& call) {
  const Values& x = call.input();
  const Values& cosines = call.input(RotaryEmbedding::Cos);
  const Values& sines = call.input(RotaryEmbedding::Sin);
  const int64_t width = x.dim(-1);
  const int64_t half = width / 2;
  Values result = call.blank();
  const auto rotate = [&](int64_t first, int64_t end) {
    for (int64_t row = first; row < end; ++row) {
      const float* in = x.words() + row * width;
      const float* cos = cosines.words() + params.token.value_or(row) % cosines.dim(-2) * width;
      const float* sin = sines.words() + params.token.value_or(row) % sines.dim(-2) * width;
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
