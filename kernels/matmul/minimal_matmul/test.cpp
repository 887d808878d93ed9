// Launches that reach each of the op's kernels.

#include "kernels/matmul/minimal_matmul/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const MinimalMatmul& /*op*/) {
  return {
      {"MinimalMatmul",
       DeviceOp{MinimalMatmul{2, 4, 2}, {tiles({700, 300}), tiles({300, 1300}), tiles({1300})}, {tiles({700, 1300})}},
       {.matmul = 22 * 10 * 41}},
      {"MinimalMatmulTall",
       DeviceOp{MinimalMatmul{}, {tiles({4096, 256}), tiles({256, 128})}, {tiles({4096, 128})}},
       {.matmul = 128 * 8 * 4}},
  };
}

}  // namespace tensim::kernels::testing
