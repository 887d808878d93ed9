// The elements stay as they are.

#include "kernels/layout/tilize/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const Tilize& /*params*/, const Evaluation& call) { return call.input(); }

}  // namespace tensim::kernels
