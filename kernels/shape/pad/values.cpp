// The input is written into a tensor full of the constant.

#include "kernels/shape/pad/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values compute(const Pad& params, const Evaluation& call) {
  Values result = filled(call.output_shape(), call.input().dtype(), params.value);
  write_box(call.input(), result, params.before);
  return result;
}

}  // namespace tensim::kernels
