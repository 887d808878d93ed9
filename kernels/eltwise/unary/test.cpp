// Calls that reach each of the op's kernels.

#include "kernels/core/expansion.h"
#include "kernels/eltwise/unary/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Unary& /*op*/) {
  const TensorSpec x = tiles({3, 200, 300});
  const TensorSpec shards = by_height(tiles({1024, 64}), {4, 2});
  const int64_t count = 3 * 7 * 10;
  return {
      {"Unary", same_shape(Unary{{{UnaryFunction::Gelu}}}, x), {.sfpu = count}},
      {"UnarySharded", same_shape(Unary{{{UnaryFunction::Relu}}}, shards), {.sfpu = 64}},
      {"UnaryRowMajor",
       same_shape(Unary{{{UnaryFunction::Relu}}}, with_layout(tiles({1024, 64}), Layout::RowMajor)),
       {.sfpu = 64}},
      {"Typecast", {Unary{{{UnaryFunction::Typecast}}}, {x}, {tiles(x.shape, DataType::Float32)}}, {.packed = count}},
  };
}

}  // namespace tensim::kernels::testing
