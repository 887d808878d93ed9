// The elements stay as they are.

#include "kernels/memory/to_memory/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const ToMemory& /*params*/, const Evaluation& call) { return call.input(); }

}  // namespace tensim::kernels
