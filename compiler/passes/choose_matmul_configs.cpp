// Records the program config that TTNN would choose for each matmul that has none, so that the IR shows it.
#include "compiler/cost_model.h"
#include "compiler/dialects/calls.h"
#include "compiler/fusions/fuser.h"
#include "compiler/passes/constants.h"
#include "compiler/passes/passes.h"
#include "kernels/matmul/matmul/op.h"

namespace tensim::compiler {
namespace {

// TTNN's own choice takes the matrices of a batch one at a time. Those that end inside tiles cannot be viewed as one
// tall matrix, but with their padding they can take its config.
void stack_batch(DeviceCall op, kernels::Call call, const Target& target) {
  constexpr StringRef kName = "batched-rows";
  const kernels::TensorSpec& a = call.inputs[0];
  if (!is_at_level(target, kName) || a.batches() == 1 || a.dim(-2) % kernels::kTileSide == 0 ||
      call.inputs[1].shape.size() != 2) {
    return;
  }
  const int64_t rows = a.batches() * a.padded_height();
  for (kernels::TensorSpec* tensor : {call.inputs.data(), call.outputs.data()}) tensor->shape = {rows, tensor->dim(-1)};
  const kernels::Launches* launched = target.costs->try_launches(call);
  if (launched == nullptr || launched->ops.empty() || !launched->ops[0].is<kernels::Matmul>()) return;
  kernels::Matmul stacked = *launched->ops[0].as<kernels::Matmul>();
  using enum kernels::MatmulVariant;
  if (!stacked.config || !llvm::is_contained({Multicast2d, MulticastIn0, MulticastIn1}, stacked.config->variant))
    return;
  mlir::OpBuilder builder(op);
  Fusion fusion(GraphBuilder(builder, op.getLoc()), kName, op, target);
  if (!fusion.allowed()) return;
  fusion.record_made();
  stacked.config->fuse_batch = true;
  op.configure({launched->ops[0], stacked});
}

}  // namespace

LogicalResult choose_matmul_configs(FuncOp function, const Target& target) {
  bool valid = true;
  for (DeviceCall op : function.getOps<DeviceCall>()) {
    if (!isa<plan::MatmulOp, plan::LinearOp>(*op) || op->hasAttr("program_config") || op->hasAttr(kEvaluatedOnce))
      continue;
    const auto launched = device_ops_of(op, target.board);
    valid &= succeeded(launched);
    if (failed(launched)) continue;
    const kernels::Call unconfigured = op.call();
    for (const kernels::DeviceOp& launch : *launched) {
      if (const auto* matmul = launch.as<kernels::Matmul>()) op.configure({launch, *matmul});
    }
    stack_batch(op, unconfigured, target);
  }
  return success(valid);
}

}  // namespace tensim::compiler
