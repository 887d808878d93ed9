// The elements stay as they are.

#include "kernels/layout/untilize/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const Untilize& /*params*/, const Evaluation& call) { return call.input(); }

}  // namespace tensim::kernels
