// The target takes the values of the source.

#include "kernels/memory/assign/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const Assign& /*params*/, const Evaluation& call) { return call.input(Assign::Source); }

}  // namespace tensim::kernels
