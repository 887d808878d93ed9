// Gives the same arithmetic to every op that takes a compute kernel config.
#include "compiler/dialects/dialects.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {

LogicalResult set_compute_configs(FuncOp function, const Target& target) {
  using kernels::MathFidelity;
  // Wormhole can give wrong results at HiFi4 with a 32-bit Dst.
  const MathFidelity usual = target.board.architecture == "wormhole_b0" ? MathFidelity::HiFi3 : MathFidelity::HiFi4;
  const auto name = mlir::StringAttr::get(function.getContext(), "compute_config");
  for (Operation& op : function.front()) {
    if (!llvm::is_contained(op.getName().getAttributeNames(), name)) continue;
    const kernels::ComputeConfig config{.fidelity = target.options.fidelity.value_or(usual),
                                        .fp32_dest_acc = target.options.fp32_dest_acc,
                                        .packer_l1_acc = isa<ttnn::MatmulOp, ttnn::LinearOp>(op)};
    op.setAttr(name, ttnn::ComputeConfigAttr::of(op.getContext(), config));
  }
  return success();
}

}  // namespace tensim::compiler
