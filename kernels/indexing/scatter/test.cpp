// Calls that reach each of the op's kernels.

#include "kernels/indexing/scatter/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Scatter& /*op*/) {
  const TensorSpec indices = tiles({6, 40}, DataType::UInt32);
  return {
      {"ScatterAdding",
       {Scatter{1, ReduceFunction::Sum},
        {rows({2, 100000}), rows({1, 40}, DataType::UInt32), rows({1, 40})},
        {rows({2, 100000})}}},
      {"Scatter", {Scatter{1}, {tiles({6, 100}), indices, tiles({6, 40})}, {tiles({6, 100})}}},
  };
}

}  // namespace tensim::kernels::testing
