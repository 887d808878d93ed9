// No function of TTNN stands for a user's kernels.

#include "kernels/core/script.h"
#include "kernels/custom/custom/op.h"

namespace tensim::kernels {

std::vector<Signature> signatures(const Custom& /*op*/) { return {}; }

Invocation invocation(const Custom& params, const Site& /*site*/) {
  throw Error("TTNN has no call for the kernel {}", params.name);
}

}  // namespace tensim::kernels
