// Calls that reach each of the op's kernels.

#include "kernels/reduction/arg_max/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const ArgMax& /*op*/) {
  const TensorSpec x = tiles({5, 100, 200});
  return {
      {"ArgMax", {ArgMax{2}, {x}, {tiles({5, 100}, DataType::UInt32)}}},
      {"ArgMaxAll", {ArgMax{}, {x}, {tiles({}, DataType::UInt32)}}},
  };
}

}  // namespace tensim::kernels::testing
