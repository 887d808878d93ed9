// The tests of the kernel SDK make their own kernels.

#include "kernels/custom/custom/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Custom& /*op*/) { return {}; }

}  // namespace tensim::kernels::testing
