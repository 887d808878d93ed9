// Joining heads in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/attention/concat_heads/op.h"

namespace tensim::compiler {
namespace {

kernels::Shape joined_users_shape(DimsRef heads) {
  kernels::expect_rank("an input", heads, 4);
  kernels::expect_shape("an input", heads, {1, kernels::kTileSide, heads[2], heads[3]});
  return {1, 1, heads[1], heads[2] * heads[3]};
}

// The kernels move whole tiles, so other head sizes need shape ops.
Value concatenate_odd_heads(ttir::ConcatenateHeadsOp op, GraphBuilder& graph) {
  if (shape_of(op.getInput())[3] % kernels::kTileSide == 0) return nullptr;
  return graph.typecast(graph.reshape(graph.permute(op.getInput(), {0, 2, 1, 3}), shape_of(op)), element_of(op));
}

}  // namespace

}  // namespace tensim::compiler
