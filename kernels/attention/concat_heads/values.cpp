// The heads change places with the sequence.

#include <algorithm>

#include "kernels/attention/concat_heads/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

// In decode, the rows beyond the last user are zeros.
Values compute(const ConcatHeads& params, const Evaluation& call) {
  const Values& heads = call.input();
  if (!params.decode) return move_dim(heads, 1, 2);
  Values rows = filled(call.output_shape(), heads.dtype(), 0);
  std::copy_n(heads.words(), std::min(heads.size(), rows.size()), rows.words());
  return rows;
}

}  // namespace tensim::kernels
