// A user's kernels compute their values while they are recorded, and their calls hold none.

#include "kernels/custom/custom/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const Custom& params, const Evaluation& /*call*/) {
  throw Error("the kernel {} has values only where it was run", params.name);
}

}  // namespace tensim::kernels
