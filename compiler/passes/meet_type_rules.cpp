// Gives each op the element types and shapes that its TTNN call takes and returns.
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

// An earlier pass may have moved one of these to the narrow side of a cast.
Value rearrange_words(Operation* op, GraphBuilder& graph) {
  if (!isa<TtirOp>(op) || !traits_of(op).only_rearranges) return nullptr;
  const Type element = element_of(op->getOperand(0));
  if (!element.isUnsignedInteger(8) && !element.isUnsignedInteger(16)) return nullptr;
  const Type i32 = graph.builder().getI32Type();
  return graph.returning(op, graph.typecast(op->getOperand(0), i32), i32);
}

// A unary op's result has its input's format, and where's condition that of its branches.
Value keep_format(ElementwiseOp op, GraphBuilder& graph) {
  const Type result = element_of(op->getResult(0));
  SmallVector<Value> operands = op->getOperands();
  if (element_of(operands[0]) == result || isa<ttir::TypecastOp>(*op)) return nullptr;
  if (isa<ttir::WhereOp>(*op)) {
    operands[0] = graph.typecast(operands[0], result);
    return graph.remake(op, operands, shape_of(op->getResult(0)));
  }
  if (operands.size() > 1) return nullptr;
  if (isa<ttir::IsFiniteOp, ttir::LogicalNotOp, ttir::SignbitOp>(*op))
    return graph.returning(op, operands, element_of(operands[0]));
  return graph.remake(op, graph.typecast(operands[0], result), shape_of(op->getResult(0)));
}

}  // namespace

LogicalResult meet_type_rules(FuncOp function, const Target& target) {
  const auto own_rule = [&](Operation* op, GraphBuilder& graph) {
    auto row = dyn_cast<TtirOp>(op);
    return row ? row.legalize(graph, target.board) : Replacement();
  };
  return Rules(function)
      .add_untyped(own_rule)
      .add_untyped(rearrange_words)
      .add(keep_format)
      .with_canonicalization()
      .apply();
}

}  // namespace tensim::compiler
