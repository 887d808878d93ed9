// The heads change places with the sequence.

#include "kernels/attention/concat_heads/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values compute(const ConcatHeads& params, const Evaluation& call) {
  return params.decode ? call.input() : move_dim(call.input(), 1, 2);
}

}  // namespace tensim::kernels
