// Launches that reach each of the op's kernels.

#include "kernels/shape/split/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Split& /*op*/) {
  return {{"Split", DeviceOp{Split{}, {tiles({256, 128})}, {tiles({256, 64}), tiles({256, 64})}}}};
}

}  // namespace tensim::kernels::testing
