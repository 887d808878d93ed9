// Refuses a call on integers that TTNN does not have, and that no pass could rewrite.
#include "compiler/dialects/dialects.h"
#include "compiler/passes/passes.h"
#include "kernels/core/rules.h"

namespace tensim::compiler {

LogicalResult check_integers(FuncOp function, const Target& /*target*/) {
  bool valid = true;
  for (DeviceCall op : function.getOps<DeviceCall>()) {
    if (llvm::none_of(op->getOperands(), [](Value operand) { return element_of(operand).isInteger(); })) continue;
    if (const std::optional<std::string> rule = kernels::broken_integer_rule(op.call())) {
      op->emitError() << ttnn_name(op) << " on " << shape_text(shape_of(op->getOperand(0))) << ": in TTNN, " << *rule
                      << ". Cast the operands to a float type first";
      valid = false;
    }
  }
  return success(valid);
}

}  // namespace tensim::compiler
