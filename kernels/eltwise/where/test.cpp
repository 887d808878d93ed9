// Calls that reach each of the op's kernels.

#include "kernels/eltwise/where/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Where& /*op*/) {
  const TensorSpec x = tiles({3, 200, 300});
  const int64_t count = 3 * 7 * 10;
  return {
      {"Where", {Where{}, {tiles({3, 200, 1}), x, x}, {x}}, {.sfpu = count}},
  };
}

}  // namespace tensim::kernels::testing
