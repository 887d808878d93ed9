// A call that reaches the op's copy.

#include "kernels/memory/assign/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Assign& /*op*/) {
  const TensorSpec target = tiles({64, 64}, DataType::Float32);
  return {{"Assign", {Assign{}, {target, tiles({64, 64})}, {target}}}};
}

}  // namespace tensim::kernels::testing
