// A cache is written in place, so what names it after an update sees the new contents. Making those ops use the
// update's result keeps them apart from earlier readers in every later pass.
#include "compiler/dialects/dialects.h"
#include "compiler/passes/constants.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {

LogicalResult thread_cache_updates(FuncOp function, const Target& /*target*/) {
  llvm::DenseMap<Value, Value> first_name;
  llvm::DenseMap<Value, Value> latest;  // By first name.
  for (Operation& op : function.front()) {
    for (mlir::OpOperand& operand : op.getOpOperands()) {
      if (const Value cache = first_name.lookup(operand.get())) operand.set(latest[cache]);
    }
    if (!isa<InPlaceOp>(op)) continue;
    const Value cache = first_name.try_emplace(op.getOperand(0), op.getOperand(0)).first->second;
    first_name[op.getResult(0)] = cache;
    latest[cache] = op.getResult(0);
  }
  mark_much_read_arguments(function);
  return success();
}

}  // namespace tensim::compiler
