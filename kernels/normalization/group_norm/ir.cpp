// Group norm in the IR: the forms of its image and its weights that TTNN needs.

#include "compiler/dialects/op_support.h"
#include "kernels/normalization/group_norm/op.h"

namespace tensim::compiler {
namespace {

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

// Its weight and bias are rows of 32. Where the channels do not fill those, they are applied after it.
Value shape_group_weights(ttir::GroupNormOp op, GraphBuilder& graph) {
  using kernels::kTileSide;
  const int64_t channels = shape_of(op).back();
  const bool in_rows = channels % kTileSide == 0;
  const Dims shape = in_rows ? Dims{1, 1, channels / kTileSide, kTileSide} : Dims{channels};
  const auto shaped = [&](Value weights) { return graph.reshape(graph.typecast(weights, element_of(op)), shape); };
  const auto is_ready = [&](Value weights) { return in_rows && weights.getType() == op.getType().clone(shape); };
  if (llvm::all_of(op->getOperands().drop_front(), is_ready)) return nullptr;
  auto norm = cast<ttir::GroupNormOp>(graph.builder().clone(*op));
  if (in_rows) {
    graph.builder().setInsertionPoint(norm);
    for (mlir::OpOperand& weights : norm->getOpOperands().drop_front()) weights.set(shaped(weights.get()));
    return norm;
  }
  norm.getWeightMutable().clear();
  norm.getBiasMutable().clear();
  const Value scaled = op.getWeight() ? graph.binary<ttir::MultiplyOp>(norm, shaped(op.getWeight())) : norm.getResult();
  return op.getBias() ? graph.binary<ttir::AddOp>(scaled, shaped(op.getBias())) : scaled;
}

}  // namespace

}  // namespace tensim::compiler
