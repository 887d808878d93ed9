// A tensor's values leave its padding out.

#include "kernels/shape/fill_pad/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const FillPad& /*params*/, const Evaluation& call) { return call.input(); }

}  // namespace tensim::kernels
