// Gives its arithmetic to every op that takes a compute kernel config.
#include "compiler/dialects/calls.h"
#include "compiler/passes/passes.h"
#include "kernels/conv/conv2d/op.h"
#include "kernels/core/ops.h"

namespace tensim::compiler {
namespace {

// Only with a 16-bit Dst does TTNN skip the keys outside a window. With 32 bits it would take as long as with none.
bool skips_keys(Operation* op) {
  auto attention = dyn_cast<plan::SdpaOp>(op);
  return attention && !attention.getMask() &&
         attention.getSlidingWindowSize().value_or(INT64_MAX) < shape_of(attention.getKey())[2];
}

// A product that a fusion made of a convolution keeps the convolution's fidelity. Its weights show where it came from.
bool was_convolution(Operation* op) {
  constexpr int kFurthest = 16;
  if (!isa<plan::MatmulOp, plan::LinearOp>(op)) return false;
  Operation* source = op->getOperand(1).getDefiningOp();
  for (int step = 0; step < kFurthest && source != nullptr && source->getNumOperands() > 0; ++step) {
    if (isa<plan::PrepareConvWeightsOp>(source)) return true;
    source = source->getOperand(0).getDefiningOp();
  }
  return false;
}

}  // namespace

LogicalResult set_compute_configs(FuncOp function, const Target& target) {
  const CompileOptions& options = target.options;
  const kernels::MathFidelity highest = kernels::highest_fidelity(true, target.board);
  const auto name = mlir::StringAttr::get(function.getContext(), "compute_config");
  for (Operation& op : function.front()) {
    if (!llvm::is_contained(op.getName().getAttributeNames(), name)) continue;
    const kernels::Traits& traits = traits_of(&op);
    // That of a matmul without a program config: placement chooses those, and must not change the arithmetic.
    const auto usual = [&] {
      return usual_fidelity(was_convolution(&op) ? kernels::Conv2d::kTraits : traits,
                            cast<DeviceCall>(op).call().inputs, true, target.board);
    };
    const kernels::ComputeConfig config{
        .fidelity = options.fidelity.value_or(options.ttnn_fidelity ? usual() : highest),
        .fp32_dest_acc = options.fp32_dest_acc && !skips_keys(&op),
        .packer_l1_acc = traits.accumulates_in_l1};
    op.setAttr(name, plan::ComputeConfigAttr::of(op.getContext(), config));
  }
  return success();
}

}  // namespace tensim::compiler
