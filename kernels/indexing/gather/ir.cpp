// The form of a gather that TTNN needs.

#include "compiler/dialects/op_support.h"
#include "kernels/indexing/gather/op.h"

namespace tensim::compiler {
namespace {

Value gather_in_a_matrix(ttir::GatherDimOp op, GraphBuilder& graph) {
  if (rank_of(op) != 1) return nullptr;
  const auto as_row = [&](Value list) { return graph.reshape(list, {1, shape_of(list)[0]}); };
  const Value indices = as_row(op.getIndices());
  const Type row = op.getType().clone(shape_of(indices));
  return graph.reshape(graph.make<ttir::GatherDimOp>(row, as_row(op.getInput()), indices, 1), shape_of(op));
}

}  // namespace

}  // namespace tensim::compiler
