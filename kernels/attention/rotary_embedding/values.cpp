// Each row is multiplied by cos, and its rotation by sin.

#include "kernels/attention/rotary_embedding/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {
namespace {

// With a matrix, each tile's width of the row is multiplied by it. Otherwise the second half, negated, comes first.
float rotated_element(std::span<const float> row, int64_t column, const Values* matrix) {
  const int64_t half = std::ssize(row) / 2;
  if (matrix == nullptr) return column < half ? -row[column + half] : row[column - half];
  float sum = 0;
  for (int64_t inner = 0; inner < kTileSide; ++inner)
    sum += row[column - column % kTileSide + inner] * matrix->words()[inner * matrix->dim(-1) + column % kTileSide];
  return sum;
}

// cos and sin have a matrix for each head or user from `first_matrix` on, or one for all. It has a row for each of
// the input's, or one for all.
Values rotated_rows(const RotaryEmbedding& params, const Evaluation& call, const Values& x, int64_t first_matrix) {
  const Values& cosines = call.input(RotaryEmbedding::Cos);
  const Values& sines = call.input(RotaryEmbedding::Sin);
  const Values* matrix = call.optional(RotaryEmbedding::Rotation);
  const int64_t width = x.dim(-1);
  Values result(x.shape(), DataType::Float32);
  for_each_row(x, width, [&](int64_t row) {
    const int64_t table = (first_matrix + row / x.dim(-2) % x.dim(-3)) % cosines.dim(-3);
    const int64_t angles = (table * cosines.dim(-2) + params.token.value_or(row % x.dim(-2)) % cosines.dim(-2)) * width;
    const std::span<const float> in(x.words() + row * width, width);
    for (int64_t column = 0; column < width; ++column) {
      result.words()[row * width + column] = in[column] * cosines.words()[angles + column] +
                                             rotated_element(in, column, matrix) * sines.words()[angles + column];
    }
  });
  return result;
}

}  // namespace

std::vector<Values> compute(const RotaryEmbedding& params, const Evaluation& call) {
  std::vector<Values> results = listed(rotated_rows(params, call, call.input(), 0));
  if (const Values* keys = call.optional(RotaryEmbedding::Keys))
    results.push_back(rotated_rows(params, call, *keys, call.input().dim(-3)));
  return results;
}

}  // namespace tensim::kernels
