// Runs an op whose result is larger than its operands just before the op that reads it. The ops between then have more
// of L1, as a residual block's shortcut does when the block's last, widening convolution waits for it.
#include "compiler/dialects/calls.h"
#include "compiler/passes/constants.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {
namespace {

bool grows(Operation* op, const llvm::DenseSet<Value>& constants) {
  if (!isa<DeviceCall>(op) || op->getNumResults() != 1 || constants.contains(op->getResult(0))) return false;
  Bytes read;
  for (const Value operand : op->getOperands()) {
    if (!constants.contains(operand)) read += spec_of(operand).size();
  }
  return spec_of(op->getResult(0)).size() > read;
}

// Null if it is far off, or past an op that would rather wait itself or that may change the operands.
Operation* next_reader(Operation* op, const llvm::DenseSet<Value>& constants) {
  constexpr int kFurthest = 16;
  int passed = 0;
  for (Operation* next = op->getNextNode(); next != nullptr && passed < kFurthest; next = next->getNextNode()) {
    if (llvm::is_contained(next->getOperands(), op->getResult(0))) return next;
    if (isa<InPlaceOp>(next) || grows(next, constants)) break;
    passed += next->hasAttr(kEvaluatedOnce) ? 0 : 1;
  }
  return nullptr;
}

}  // namespace

LogicalResult delay_growth(FuncOp function, const Target& /*target*/) {
  const llvm::DenseSet<Value> constants = constant_values(function);
  for (Operation& op : llvm::make_early_inc_range(llvm::reverse(function.front()))) {
    if (!grows(&op, constants)) continue;
    if (Operation* reader = next_reader(&op, constants)) op.moveBefore(reader);
  }
  return success();
}

}  // namespace tensim::compiler
