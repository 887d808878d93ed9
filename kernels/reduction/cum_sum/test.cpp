// Calls that reach each of the op's kernels.

#include "kernels/reduction/cum_sum/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const CumSum& /*op*/) {
  const TensorSpec x = tiles({5, 100, 200});
  const int64_t count = 5 * 4 * 7;
  return {
      {"CumSumOuter", same_shape(CumSum{0}, x), {.sfpu = count}},
      {"CumSumWidth", same_shape(CumSum{2}, x), {.sfpu = count}},
      {"CumProdWidth", same_shape(CumSum{2, true}, x), {.sfpu = count}},
      {"CumSumFloat32", same_shape(CumSum{0}, tiles(x.shape, DataType::Float32)), {.sfpu = count}},
  };
}

}  // namespace tensim::kernels::testing
