// A permute is a strided read.

#include "kernels/shape/permute/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values compute(const Permute& params, const Evaluation& call) { return permuted(call.input(), params.order); }

}  // namespace tensim::kernels
