// Gives the norms the shapes that TTNN's calls take.
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

// TTNN normalizes the last dimension only.
template <typename Op>
Value merge_normalized_dimensions(Op op, GraphBuilder& graph) {
  const DimsRef normalized = op.getNormalizedShape();
  if (normalized.size() == 1) return nullptr;
  const int64_t width = volume(normalized);
  const Dims rows = join({shape_of(op).drop_back(normalized.size()), width});
  SmallVector<Value> operands = {graph.reshape(op.getInput(), rows)};
  for (const Value operand : op->getOperands().drop_front()) operands.push_back(graph.reshape(operand, width));
  const Value result = graph.remake(op, operands, rows);
  result.getDefiningOp<Op>().setNormalizedShape(width);
  return graph.reshape(result, shape_of(op));
}

Value flatten_group_norm(ttir::GroupNormOp op, GraphBuilder& graph) {
  const int64_t rank = rank_of(op);
  const int64_t channel_dim = axis(op.getChannelDim(), rank);
  if (rank == 4 && channel_dim == 3 && shape_of(op)[1] == 1) return nullptr;
  const Dims order = join({other_axes(rank, channel_dim), channel_dim});
  const Dims image = pick(shape_of(op), order);
  const Dims flat = {image.front(), 1, volume(DimsRef(image).drop_front().drop_back()), image.back()};
  SmallVector<Value> operands = op->getOperands();
  operands[0] = graph.reshape(graph.permute(op.getInput(), order), flat);
  const Value result = graph.remake(op, operands, flat);
  result.getDefiningOp<ttir::GroupNormOp>().setChannelDim(3);
  return graph.permute(graph.reshape(result, image), inverse(order));
}

// ttnn.batch_norm takes only NCHW. For an image that is or was just channels-last, that would cost two permutes, so it
// gets a multiply and an add, whose operands const-eval works out once.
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
    return graph.make<ttnn::BatchNormOp>(op.getType(), operands, op->getAttrDictionary().getNamed("epsilon").value());
  }
  const auto precise = [&](Value value) {
    return graph.typecast(graph.reshape(value, channels), graph.builder().getF32Type());
  };
  Value variance = precise(op.getVariance());
  variance = graph.binary<ttir::AddOp>(variance, graph.scalar(variance, op.getEpsilon()));
  const Value deviations = graph.make<ttir::RsqrtOp>(variance.getType(), variance);
  const Value scale = graph.binary<ttir::MultiplyOp>(precise(op.getWeight()), deviations);
  const Value scaled_mean = graph.binary<ttir::MultiplyOp>(precise(op.getMean()), scale);
  const Value shift = spread(graph.binary<ttir::SubtractOp>(precise(op.getBias()), scaled_mean));
  const Value scaled = graph.binary<ttir::MultiplyOp>(op.getInput(), spread(scale));
  return graph.make<ttir::AddOp>(op.getType(), scaled, shift);
}

}  // namespace

LogicalResult decompose_norms(FuncOp function, const Target& /*target*/) {
  return Rules(function)
      .add(merge_normalized_dimensions<ttir::LayerNormOp>)
      .add(merge_normalized_dimensions<ttir::RmsNormOp>)
      .add(flatten_group_norm)
      .add(lower_batch_norm)
      .apply();
}

}  // namespace tensim::compiler
