// Calls that reach each of the op's kernels.

#include "kernels/indexing/gather/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Gather& /*op*/) {
  const TensorSpec indices = tiles({6, 40}, DataType::UInt32);
  return {
      {"Gather", {Gather{0}, {tiles({50, 40}), indices}, {tiles({6, 40})}}},
  };
}

}  // namespace tensim::kernels::testing
