#include "compiler/experts/routers.h"

#include <cmath>

#include "compiler/dialects/calls.h"
#include "compiler/passes/arithmetic.h"

namespace tensim::compiler::experts {
namespace {

// ttnn.topk pads a narrower row to two tiles, an element at a time.
void widen_scores(ttir::TopKOp op, GraphBuilder& graph) {
  constexpr int64_t kNarrowest = 2 * kernels::kTileSide;
  const Value scores = op.getInput();
  Dims rest(shape_of(scores));
  const int64_t last = std::ssize(rest) - 1;
  if (!op.getLargest() || element_of(scores).isInteger() || input_axis(op, op.getDim()) != last ||
      rest.back() >= kNarrowest)
    return;
  rest.back() = kNarrowest - rest.back();
  op.getInputMutable().set(graph.concat({scores, graph.full(rest, element_of(scores), -INFINITY)}, last));
}

// TTNN would untilize each chip's part of a tile by itself, where one reshape does them all.
void gather_tokens_whole(ttir::AllGatherOp op, GraphBuilder& graph) {
  const DimsRef part = shape_of(op.getInput());
  if (part.size() != 2 || op.getAllGatherDim() != 0 || part[0] % kernels::kTileSide == 0) return;
  const Value stacked =
      graph.remake(op, graph.reshape(op.getInput(), with_rank(part, 3)), {shape_of(op)[0] / part[0], part[0], part[1]});
  op.replaceAllUsesWith(graph.reshape(stacked, shape_of(op)));
}

bool feeds_experts(Operation* op) {
  return llvm::any_of(op->getUsers(), llvm::IsaPred<ttir::ExpertMatmulOp, ttir::ExpertSumOp>);
}

}  // namespace

llvm::DenseSet<Operation*> routers_of(FuncOp function) {
  llvm::DenseSet<Operation*> routers;
  SmallVector<Value> pending;
  for (auto sum : function.getOps<ttir::ExpertSumOp>()) pending.push_back(sum.getChosen());
  while (!pending.empty()) {
    Operation* op = pending.pop_back_val().getDefiningOp();
    if (op != nullptr && routers.insert(op).second && !is_product(op)) llvm::append_range(pending, op->getOperands());
  }
  return routers;
}

void quicken_routing(FuncOp function) {
  const llvm::DenseSet<Operation*> routers = routers_of(function);
  for (Operation& op : function.front()) {
    mlir::OpBuilder builder(&op);
    GraphBuilder graph(builder, op.getLoc());
    if (auto top = dyn_cast<ttir::TopKOp>(op); top && routers.contains(top)) widen_scores(top, graph);
    if (auto gather = dyn_cast<ttir::AllGatherOp>(op); gather && feeds_experts(gather))
      gather_tokens_whole(gather, graph);
  }
}

}  // namespace tensim::compiler::experts
