// TTNN's elementwise ops broadcast their operands, and its matmul a single right-hand matrix. A broadcast sinks until
// it reaches such a user, and becomes a ttnn.repeat if it cannot.
#include "compiler/passes/passes.h"
#include "compiler/passes/reshape_map.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

bool is_spread(Value value) {
  return value.getDefiningOp<ttir::BroadcastOp>() ||
         (value.getDefiningOp<ttir::FullOp>() && volume(shape_of(value)) > 1);
}

Value unspread(GraphBuilder& graph, Value value) {
  if (!is_spread(value)) return value;
  auto full = value.getDefiningOp<ttir::FullOp>();
  return full ? graph.scalar(value, full.getFillValue()) : value.getDefiningOp()->getOperand(0);
}

// If no operand has the whole shape, the op runs on less and its result is broadcast.
Value fold_into_elementwise(ElementwiseOp op, GraphBuilder& graph) {
  if (llvm::none_of(op->getOperands(), is_spread)) return nullptr;
  SmallVector<Value> operands;
  Dims joint;
  for (const Value operand : op->getOperands()) {
    operands.push_back(unspread(graph, operand));
    joint = *broadcast_shape(joint, shape_of(operands.back()));
  }
  return graph.broadcast(graph.remake(op, operands, joint), shape_of(op->getResult(0)));
}

template <typename Op>
Value fold_into_matmul(Op op, GraphBuilder& graph) {
  auto broadcast = op.getB().template getDefiningOp<ttir::BroadcastOp>();
  if (!broadcast) return nullptr;
  const DimsRef once = shape_of(broadcast.getInput());
  const DimsRef all = shape_of(broadcast);
  if (once.size() != all.size() || once.take_back(2) != all.take_back(2) || volume(once.drop_back(2)) != 1 ||
      shape_of(op.getA()).drop_back(2) != all.drop_back(2)) {
    return nullptr;
  }
  SmallVector<Value> operands = op->getOperands();
  operands[1] = broadcast.getInput();
  return graph.remake(op, operands, shape_of(op));
}

Value sink_past_reshape(ttir::ReshapeOp op, GraphBuilder& graph) {
  auto broadcast = op.getInput().getDefiningOp<ttir::BroadcastOp>();
  if (!broadcast || !broadcast->hasOneUse()) return nullptr;
  const std::optional<Dims> small =
      ReshapeMap(shape_of(broadcast), shape_of(op)).map_shape(shape_of(broadcast.getInput()));
  return small ? graph.broadcast(graph.reshape(broadcast.getInput(), *small), shape_of(op)) : nullptr;
}

Value sink_past_permute(ttir::PermuteOp op, GraphBuilder& graph) {
  auto broadcast = op.getInput().getDefiningOp<ttir::BroadcastOp>();
  if (!broadcast || !broadcast->hasOneUse() || rank_of(broadcast.getInput()) != rank_of(op)) return nullptr;
  return graph.broadcast(graph.permute(broadcast.getInput(), op.getPermutation()), shape_of(op));
}

}  // namespace

LogicalResult fold_broadcasts(FuncOp function, const Target& /*target*/) {
  return Rules(function)
      .add(fold_into_elementwise)
      .add(fold_into_matmul<ttir::MatmulOp>)
      .add(fold_into_matmul<ttir::LinearOp>)
      .add(sink_past_reshape)
      .add(sink_past_permute)
      .apply();
}

}  // namespace tensim::compiler
