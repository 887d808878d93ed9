// Records the program config that TTNN would choose for each matmul that has none, so that the IR shows it.
#include "compiler/dialects/calls.h"
#include "compiler/passes/constants.h"
#include "compiler/passes/passes.h"
#include "kernels/matmul/matmul/op.h"

namespace tensim::compiler {

LogicalResult choose_matmul_configs(FuncOp function, const Target& target) {
  bool valid = true;
  for (DeviceCall op : function.getOps<DeviceCall>()) {
    if (!isa<plan::MatmulOp, plan::LinearOp>(*op) || op->hasAttr("program_config") || op->hasAttr(kEvaluatedOnce))
      continue;
    const auto launched = device_ops_of(op, target.board);
    valid &= succeeded(launched);
    if (failed(launched)) continue;
    for (const kernels::DeviceOp& launch : *launched) {
      if (const auto* matmul = launch.as<kernels::Matmul>()) op.configure({launch, *matmul});
    }
  }
  return success(valid);
}

}  // namespace tensim::compiler
