// Neither scripts nor generated code can call ring attention.

#include "kernels/collectives/ring_attention/op.h"
#include "kernels/core/script.h"

namespace tensim::kernels {

std::vector<Signature> signatures(const RingAttention& /*op*/) {
  return {{.name = "transformer.ring_joint_scaled_dot_product_attention"}};
}

Invocation invocation(const RingAttention& /*params*/, const Site& /*site*/) {
  throw Error("its semaphores and buffers are not generated. Split the heads, and not the sequence");
}

}  // namespace tensim::kernels
