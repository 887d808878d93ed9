// One cumulative sum follows the other.

#include "kernels/reduction/cum_sum/op.h"
#include "kernels/reduction/integral_image/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const IntegralImage& /*params*/, const Evaluation& call) {
  const std::array down = {compute_call({call.op, CumSum{.dim = 1}}, call.inputs, call.arithmetic)};
  return compute_call({call.op, CumSum{.dim = 2}}, down, call.arithmetic);
}

}  // namespace tensim::kernels
