// The norms over rows in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/normalization/layer_norm/op.h"

namespace tensim::compiler {
namespace {

template <typename Op>
kernels::Call row_norm_call(Op op, bool rms) {
  return call_of(op, kernels::LayerNorm{rms, op.getEpsilon()}, {op.getInput(), Value(), op.getWeight(), op.getBias()});
}

template <typename Op>
void split_row_norm(Op op, spmd::Rule& rule) {
  rule.aligned(DimsRef(other_axes(rank_of(op))).take_back(op.getNormalizedShape().size()), false, 1);
}

// TTNN normalizes the last dimension only.
template <typename Op>
Value merge_normalized_dimensions(Op op, GraphBuilder& graph) {
  const DimsRef normalized = op.getNormalizedShape();
  if (normalized.size() == 1) return nullptr;
  const int64_t width = volume(normalized);
  const Dims rows = join({shape_of(op).drop_back(normalized.size()), width});
  SmallVector<Value> operands = {graph.reshape(op.getInput(), rows)};
  for (const Value operand : op->getOperands().drop_front()) operands.push_back(graph.reshape(operand, width));
  const Value result = graph.remake(op, operands, rows);
  result.getDefiningOp<Op>().setNormalizedShape(width);
  return graph.reshape(result, shape_of(op));
}

}  // namespace

}  // namespace tensim::compiler
