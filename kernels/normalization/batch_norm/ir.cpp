// Batch norm in the IR: TTNN's call, or elementwise ops.

#include "compiler/dialects/op_support.h"
#include "kernels/normalization/batch_norm/op.h"

namespace tensim::compiler {
namespace {

bool follows_product(Value input) {
  Operation* source = input.getDefiningOp();
  while (llvm::isa_and_present<ttir::PermuteOp, ttir::ReshapeOp>(source))
    source = source->getOperand(0).getDefiningOp();
  return llvm::isa_and_present<plan::Conv2dOp, plan::ConvTranspose2dOp, ttir::MatmulOp, ttir::LinearOp>(source);
}

// ttnn.batch_norm takes only NCHW. For an image that is or was just channels-last, that would cost two permutes, so it
// gets elementwise ops, whose operands const-eval works out once.
Value lower_batch_norm(ttir::BatchNormOp op, GraphBuilder& graph) {
  const int64_t channel_dim = axis(op.getDimension(), rank_of(op));
  const int64_t channels = shape_of(op)[channel_dim];
  Dims per_channel(rank_of(op), 1);
  per_channel[channel_dim] = channels;
  const auto spread = [&](Value value) {
    return graph.reshape(graph.typecast(value, element_of(op.getInput())), per_channel);
  };
  if (rank_of(op) == 4 && channel_dim == 1 && !op.getInput().getDefiningOp<ttir::PermuteOp>()) {
    const SmallVector<Value> operands = {op.getInput(), spread(op.getMean()), spread(op.getVariance()),
                                         spread(op.getWeight()), spread(op.getBias())};
    return graph.make<plan::BatchNormOp>(op.getType(), operands, op->getAttrDictionary().getNamed("epsilon").value());
  }
  const auto precise = [&](Value value) {
    return graph.typecast(graph.reshape(value, channels), graph.builder().getF32Type());
  };
  Value variance = precise(op.getVariance());
  variance = graph.binary<ttir::AddOp>(variance, graph.scalar(variance, op.getEpsilon()));
  const Value deviations = graph.make<ttir::RsqrtOp>(variance.getType(), variance);
  const Value scale = graph.binary<ttir::MultiplyOp>(precise(op.getWeight()), deviations);
  // In bf16, a large mean would cancel two rounded terms. After a product, level 1 folds both into its weights.
  if (element_of(op.getInput()).isBF16() && !follows_product(op.getInput())) {
    const Value centred = graph.binary<ttir::SubtractOp>(op.getInput(), spread(op.getMean()));
    return graph.make<ttir::AddOp>(op.getType(), graph.binary<ttir::MultiplyOp>(centred, spread(scale)),
                                   spread(op.getBias()));
  }
  const Value scaled_mean = graph.binary<ttir::MultiplyOp>(precise(op.getMean()), scale);
  const Value shift = spread(graph.binary<ttir::SubtractOp>(precise(op.getBias()), scaled_mean));
  const Value scaled = graph.binary<ttir::MultiplyOp>(op.getInput(), spread(scale));
  return graph.make<ttir::AddOp>(op.getType(), scaled, shift);
}

}  // namespace

}  // namespace tensim::compiler
