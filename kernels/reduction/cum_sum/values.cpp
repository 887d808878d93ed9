// The dimension moves to the end, and each row keeps a running total.

#include "kernels/reduction/cum_sum/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values compute(const CumSum& params, const Evaluation& call) {
  const Values x = call.input().reshaped(with_rank(call.input().shape(), 1));
  const int last = x.rank() - 1;
  const Values rows = move_dim(x, params.dim, last);
  const DataType wanted = call.op.outputs[0].dtype;
  Values sums(rows.shape(), rows.holds_integers() && is_integer(wanted) ? wanted : DataType::Float32);
  for_each_row(rows, rows.dim(-1), [&](int64_t row) {
    const int64_t first = row * rows.dim(-1);
    uint64_t whole = params.product ? 1 : 0;  // Unsigned, so that it wraps.
    double real = params.product ? 1 : 0;
    for (int64_t step = 0; step < rows.dim(-1); ++step) {
      const int64_t index = first + (params.reversed ? rows.dim(-1) - 1 - step : step);
      if (sums.holds_integers()) {
        const auto next = static_cast<uint64_t>(rows.integer(index));
        whole = params.product ? whole * next : whole + next;
        sums.words()[index] = call.integer_result(static_cast<int64_t>(whole), wanted);
      } else {
        real = params.product ? real * rows.number(index) : real + rows.number(index);
        sums.words()[index] = static_cast<float>(real);
      }
    }
  });
  return move_dim(sums, last, params.dim);
}

}  // namespace tensim::kernels
