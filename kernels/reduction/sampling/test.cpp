// A launch that reaches the op's kernels.

#include "kernels/reduction/sampling/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Sampling& /*op*/) {
  return {
      {"Sampling",
       DeviceOp(Sampling{true}, {tiles({32, 256}), rows({32, 256}, DataType::Int32)}, {rows({32}, DataType::Int32)}),
       {.sfpu = 32 * 8}}};
}

}  // namespace tensim::kernels::testing
