// The dimension moves to the end, and each row is sorted as far as k.

#include <algorithm>
#include <numeric>

#include "kernels/reduction/top_k/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

// Equal values keep their order, which the device's sorting network does not promise.
std::vector<Values> compute(const TopK& params, const Evaluation& call) {
  const int last = call.input().rank() - 1;
  const Values rows = move_dim(call.input(), params.dim, last);
  Shape shape = rows.shape();
  shape.back() = params.k;
  Values values(shape, rows.dtype());
  Values indices(shape, DataType::Int32);
  for_each_row(rows, rows.dim(-1), [&](int64_t row) {
    const int64_t first = row * rows.dim(-1);
    std::vector<int64_t> order(rows.dim(-1));
    std::iota(order.begin(), order.end(), 0);
    std::ranges::partial_sort(order, order.begin() + params.k, [&](int64_t a, int64_t b) {
      const double ahead = rows.number(first + (params.largest ? a : b));
      const double behind = rows.number(first + (params.largest ? b : a));
      return is_greater(ahead, behind) || (!is_greater(behind, ahead) && a < b);
    });
    for (int64_t place = 0; place < params.k; ++place) {
      values.words()[row * params.k + place] = rows.words()[first + order[place]];
      indices.set_number(row * params.k + place, static_cast<double>(order[place]));
    }
  });
  return {move_dim(values, last, params.dim), move_dim(indices, last, params.dim)};
}

}  // namespace tensim::kernels
