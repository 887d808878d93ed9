// The examples of convolution and pooling reach this op.

#include "kernels/conv/halo/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Halo& /*op*/) { return {}; }

}  // namespace tensim::kernels::testing
