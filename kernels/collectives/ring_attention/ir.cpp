// Ring attention in the IR.

#include <numeric>

#include "compiler/dialects/op_support.h"
#include "kernels/attention/attention.h"
#include "kernels/collectives/ring_attention/op.h"
#include "kernels/values/mesh_values.h"

namespace tensim::compiler {
namespace {

kernels::Shape ring_attention_shape(Operation* op, int64_t mesh_axis) {
  kernels::check_mesh_axis(mesh_axis);
  return attention_shape(operand_shapes(op), kernels::AttentionForm::Prefill, std::nullopt);
}

// TTNN has no default for its chunks. These divide a chip's sequence.
kernels::Call ring_attention_call(plan::RingAttentionOp op) {
  const int64_t chunk = std::gcd(shape_of(op)[2], int64_t{128});
  return call_of(
      op, kernels::RingAttention{group_of(op, op.getClusterAxis()), {op.getIsCausal(), op.getScale(), chunk, chunk}});
}

}  // namespace

}  // namespace tensim::compiler
