// A move changes no value.

#include "kernels/memory/move/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const Move& /*params*/, const Evaluation& call) { return call.input(); }

}  // namespace tensim::kernels
