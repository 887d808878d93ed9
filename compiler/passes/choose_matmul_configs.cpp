// Records the program config that TTNN would choose for each matmul that has none, so that the IR shows it.
#include "compiler/dialects/calls.h"
#include "compiler/passes/constants.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {

LogicalResult choose_matmul_configs(FuncOp function, const Target& target) {
  bool valid = true;
  for (DeviceCall op : function.getOps<DeviceCall>()) {
    if (!isa<ttnn::MatmulOp, ttnn::LinearOp>(*op) || op->hasAttr("program_config") || op->hasAttr(kEvaluatedOnce))
      continue;
    const auto launched = device_ops_of(op, target.board);
    valid &= succeeded(launched);
    if (failed(launched)) continue;
    for (const kernels::OpSpec& device_op : *launched) {
      const auto* matmul = std::get_if<kernels::Matmul>(&device_op.params);
      if (matmul == nullptr || !matmul->config) continue;
      op->setAttr("program_config", ttnn::MatmulConfigAttr::of(op->getContext(), *matmul->config));
    }
  }
  return success(valid);
}

}  // namespace tensim::compiler
