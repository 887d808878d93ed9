// Its values are those of a matmul.

#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/minimal_matmul/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const MinimalMatmul& params, const Evaluation& call) {
  return compute_call({call.op, Matmul{.activation = params.activation}}, call.inputs, call.arithmetic);
}

}  // namespace tensim::kernels
