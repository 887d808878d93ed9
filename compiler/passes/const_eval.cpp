// Marks the ops that depend only on parameters and constants. They run once, before the first iteration.
#include "compiler/passes/constants.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {

LogicalResult const_eval(FuncOp function, const Target& target) {
  if (!target.options.const_eval) return success();
  for (const Value value : constant_values(function)) {
    if (Operation* op = value.getDefiningOp()) op->setAttr(kEvaluatedOnce, mlir::UnitAttr::get(op->getContext()));
  }
  return success();
}

}  // namespace tensim::compiler
