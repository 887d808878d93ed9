// Calls that reach each of the op's kernels.

#include "kernels/reduction/arg_max/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const ArgMax& /*op*/) {
  const TensorSpec x = tiles({5, 100, 200});
  return {
      {"ArgMax", {ArgMax{2}, {x}, {tiles({5, 100}, DataType::UInt32)}}},
      {"ArgMaxHeight", {ArgMax{1}, {x}, {rows({5, 200}, DataType::UInt32)}}},
      {"ArgMaxOuter", {ArgMax{0}, {x}, {rows({100, 200}, DataType::UInt32)}}, {.sfpu = 4 * 4 * 7}},
      {"ArgMaxRows", {ArgMax{2}, {rows({2, 5, 200})}, {rows({2, 5}, DataType::UInt32)}}},
      {"ArgMaxAll", {ArgMax{}, {x}, {tiles({}, DataType::UInt32)}}},
  };
}

}  // namespace tensim::kernels::testing
