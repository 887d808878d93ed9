// Calls that reach each of the op's kernels.

#include "kernels/eltwise/ternary/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Ternary& /*op*/) {
  const TensorSpec x = tiles({3, 200, 300});
  const int64_t count = 3 * 7 * 10;
  return {
      {"AddcmulColumn", {Ternary{TernaryFunction::Addcmul}, {x, tiles({3, 200, 1}), x}, {x}}, {.sfpu = count}},
      {"LerpNumber", {Ternary{.function = TernaryFunction::Lerp, .third = 0.5}, {x, x}, {x}}, {.sfpu = count}},
  };
}

}  // namespace tensim::kernels::testing
