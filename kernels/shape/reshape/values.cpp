// The elements keep their order.

#include "kernels/shape/reshape/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const Reshape& /*params*/, const Evaluation& call) { return call.input(); }

}  // namespace tensim::kernels
