// Gives its arithmetic to every op that takes a compute kernel config.
#include "compiler/dialects/calls.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {
namespace {

using kernels::DataType;
using kernels::MathFidelity;

// What ttnn 0.81 picks for a call without a compute config. For a matmul, that is one without a program config too:
// placement chooses those, and must not change the arithmetic.
MathFidelity default_in_ttnn(Operation* op, MathFidelity highest) {
  if (isa<ttnn::MatmulOp, ttnn::LinearOp>(op)) {
    const auto both_in = [&](ArrayRef<DataType> formats) {
      return llvm::all_of(op->getOperands().take_front(2),
                          [&](Value operand) { return llvm::is_contained(formats, spec_of(operand).dtype); });
    };
    if (both_in(DataType::Float32)) return highest;
    return both_in({DataType::Bfp8, DataType::Bfp4}) ? MathFidelity::LoFi : MathFidelity::HiFi2;
  }
  if (isa<ttnn::SdpaOp, ttnn::SdpaDecodeOp, ttnn::PagedSdpaDecodeOp, ttnn::RingAttentionOp>(op))
    return MathFidelity::HiFi2;
  const bool sums_in_float32 =
      isa<ttnn::SumOp, ttnn::MeanOp, ttnn::MaxOp, ttnn::MinOp, ttnn::ProductOp, ttnn::SoftmaxOp, ttnn::BatchNormOp>(op);
  return sums_in_float32 ? highest : MathFidelity::HiFi4;
}

}  // namespace

LogicalResult set_compute_configs(FuncOp function, const Target& target) {
  const CompileOptions& options = target.options;
  const MathFidelity highest = target.board.compute.hifi4_erratum ? MathFidelity::HiFi3 : MathFidelity::HiFi4;
  const auto name = mlir::StringAttr::get(function.getContext(), "compute_config");
  for (Operation& op : function.front()) {
    if (!llvm::is_contained(op.getName().getAttributeNames(), name)) continue;
    const kernels::ComputeConfig config{
        .fidelity = options.fidelity.value_or(options.ttnn_fidelity ? default_in_ttnn(&op, highest) : highest),
        .fp32_dest_acc = options.fp32_dest_acc,
        .packer_l1_acc = isa<ttnn::MatmulOp, ttnn::LinearOp>(op)};
    op.setAttr(name, ttnn::ComputeConfigAttr::of(op.getContext(), config));
  }
  return success();
}

}  // namespace tensim::compiler
