// The example of a convolution in slices reaches this op.

#include "kernels/conv/slice_write/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const SliceWrite& /*op*/) { return {}; }

}  // namespace tensim::kernels::testing
