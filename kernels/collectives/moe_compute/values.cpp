// The weights come packed in the order that the kernels read them, which is not modelled.

#include "base/error.h"
#include "kernels/collectives/moe_compute/op.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

Line exchange(const MoeCompute& /*params*/, const LineOfChips& /*line*/) {
  throw Error("its values are not modelled, so only timing is possible");
}

}  // namespace tensim::kernels
