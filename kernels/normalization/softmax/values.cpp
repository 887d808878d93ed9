// Each row's exponentials are divided by their sum.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/normalization/row_values.h"
#include "kernels/normalization/softmax/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values compute(const Softmax& params, const Evaluation& call) {
  const Values x = call.input().reshaped(with_rank(call.input().shape(), 1));
  const int last = x.rank() - 1;
  Values rows = own_floats(move_dim(x, params.dim, last));
  const Values* mask = call.optional(Softmax::Mask);
  change_rows(rows, rows.dim(-1), [&](int64_t index, std::span<float> row) {
    if (mask != nullptr) {
      const int64_t batch = index / (rows.dim(-2) * rows.dim(-3));
      const int64_t each = mask->size() / mask->dim(-4);
      const int64_t first = batch % mask->dim(-4) * each + (params.causal_mask ? index * std::ssize(row) % each : 0);
      for (int64_t column = 0; column < std::ssize(row); ++column)
        row[column] = static_cast<float>(row[column] * params.scale.value_or(1) + mask->number(first + column));
    }
    const float largest = params.numeric_stable || call.arithmetic.exact ? std::ranges::max(row) : 0;
    for (float& value : row) value = std::exp(value - largest);
    const auto total = static_cast<float>(std::reduce(row.begin(), row.end(), 0.0));
    for (float& value : row) value /= total;
  });
  return move_dim(rows, last, params.dim);
}

}  // namespace tensim::kernels
