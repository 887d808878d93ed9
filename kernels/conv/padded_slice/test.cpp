// The example of a convolution in slices reaches this op.

#include "kernels/conv/padded_slice/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const PaddedSlice& /*op*/) { return {}; }

}  // namespace tensim::kernels::testing
