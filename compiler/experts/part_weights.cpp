// Moves a slice of the columns of ttir.expert_matmul to its weights. A gate and what it multiplies then split alike
// between chips, and interleaved halves are parted once instead of in each iteration.
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

Value slice_expert_weights(ttir::SliceOp op, GraphBuilder& graph) {
  auto product = op.getInput().getDefiningOp<ttir::ExpertMatmulOp>();
  if (!product || shape_of(op).drop_back() != shape_of(product).drop_back() ||
      llvm::any_of(op.getStep(), [](int64_t step) { return step < 1; }))
    return nullptr;
  const Range columns = resolve_range(shape_of(product)[2], op.getBegins()[2], op.getEnds()[2], op.getStep()[2]);
  SmallVector<Value> operands = {product.getInput(), graph.slice(product.getWeights(), 2, columns), product.getChosen(),
                                 product.getIds()};
  if (product.getBias()) operands.push_back(graph.slice(product.getBias(), 1, columns));
  return GraphBuilder(graph.builder(), product.getLoc()).remake(product, operands, shape_of(op));
}

}  // namespace

LogicalResult part_expert_weights(FuncOp function, const Target& /*target*/) {
  if (function.getOps<ttir::ExpertMatmulOp>().empty()) return success();
  return Rules(function).add(slice_expert_weights).apply();
}

}  // namespace tensim::compiler
