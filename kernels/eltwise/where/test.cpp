// Calls that reach each of the op's kernels.

#include "kernels/eltwise/where/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Where& /*op*/) {
  const TensorSpec x = tiles({3, 200, 300});
  const int64_t count = 3 * 7 * 10;
  return {
      {"Where", {Where{}, {tiles({3, 200, 1}), x, x}, {x}}, {.sfpu = count}},
      {"WhereRow", {Where{}, {x, tiles({300}), x}, {x}}, {.sfpu = count}},
      {"WhereNumber", {Where{.if_false = 0}, {x, x}, {x}}, {.sfpu = count}},
      {"WhereNumbers", same_shape(Where{1, 0}, x), {.sfpu = count}},
  };
}

}  // namespace tensim::kernels::testing
