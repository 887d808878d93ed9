// The dimension moves to the end, and the first of each row's largest elements wins.

#include "kernels/reduction/arg_max/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values compute(const ArgMax& params, const Evaluation& call) {
  const Values& x = call.input();
  const Values rows = params.dim && x.rank() > 0 ? move_dim(x, *params.dim, x.rank() - 1) : x.reshaped({x.size()});
  Values result = call.blank();
  for_each_row(rows, rows.dim(-1), [&](int64_t row) {
    const int64_t first = row * rows.dim(-1);
    int64_t best = 0;
    for (int64_t index = 1; index < rows.dim(-1); ++index) {
      if (is_greater(rows.number(first + index), rows.number(first + best))) best = index;
    }
    result.set_number(row, static_cast<double>(best));
  });
  return result;
}

}  // namespace tensim::kernels
