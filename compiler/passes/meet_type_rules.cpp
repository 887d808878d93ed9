// Gives each op the element types and shapes that its TTNN call takes and returns.
#include "compiler/dialects/calls.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"
#include "kernels/choices/operand_rules.h"

namespace tensim::compiler {
namespace {

using kernels::kTileSide;

Type unsigned_type(GraphBuilder& graph, unsigned bits = 32) { return graph.builder().getIntegerType(bits, false); }

// The op again with a result of this element type, which is then cast to the old one.
Value returning(Operation* op, GraphBuilder& graph, ValueRange operands, Type element) {
  Value result = graph.remake(op, operands, shape_of(op->getResult(0)));
  result.setType(type_of(result).clone(element));
  return graph.typecast(result, element_of(op->getResult(0)));
}

Value look_up_rows(ttir::EmbeddingOp op, GraphBuilder& graph) {
  const DimsRef given = shape_of(op.getIndices());
  const Dims rows = given.size() == 1 || given.size() == 2
                        ? Dims(given)
                        : Dims{volume(given) / with_rank(given, 1).back(), with_rank(given, 1).back()};
  const Dims looked_up = join({rows, shape_of(op).back()});
  if (shape_of(op) == DimsRef(looked_up)) return nullptr;
  const Value indices = graph.reshape(op.getIndices(), rows);
  return graph.reshape(graph.remake(op, {indices, op.getTable()}, looked_up), shape_of(op));
}

Value gather_in_a_matrix(ttir::GatherDimOp op, GraphBuilder& graph) {
  if (rank_of(op) != 1) return nullptr;
  const auto as_row = [&](Value list) { return graph.reshape(list, {1, shape_of(list)[0]}); };
  const Value indices = as_row(op.getIndices());
  const Type row = op.getType().clone(shape_of(indices));
  return graph.reshape(graph.make<ttir::GatherDimOp>(row, as_row(op.getInput()), indices, 1), shape_of(op));
}

// Adds zeros after the last of four dimensions.
Value widened(GraphBuilder& graph, Value tensor, int64_t width) {
  const Dims padding = {0, 0, 0, 0, 0, 0, 0, width - shape_of(tensor)[3]};
  const Type wider = type_of(tensor).clone(join({shape_of(tensor).drop_back(), width}));
  return padding.back() == 0 ? tensor : graph.make<ttir::PadOp>(wider, tensor, padding);
}

// It takes bf16, and channels in multiples of 32.
Value shape_bilinear(ttir::UpsampleOp op, GraphBuilder& graph) {
  const int64_t channels = shape_of(op)[3];
  const int64_t width = round_up(channels, kTileSide);
  if (op.getMode() != "bilinear" || (element_of(op).isBF16() && width == channels)) return nullptr;
  const Value image = widened(graph, graph.typecast(op.getInput(), graph.builder().getBF16Type()), width);
  Value result = graph.remake(op, image, join({shape_of(op).drop_back(), width}));
  result.setType(type_of(result).clone(element_of(image)));
  return graph.typecast(graph.slice(result, 3, {0, channels}), element_of(op));
}

// An earlier pass may have moved one of these to the narrow side of a cast.
Value rearrange_words(Operation* op, GraphBuilder& graph) {
  if (!isa<ttir::ReshapeOp, ttir::PermuteOp, ttir::BroadcastOp, ttir::RepeatOp, ttir::SliceOp, ttir::PadOp>(op))
    return nullptr;
  const Type element = element_of(op->getOperand(0));
  if (!element.isUnsignedInteger(8) && !element.isUnsignedInteger(16)) return nullptr;
  const Type i32 = graph.builder().getI32Type();
  return returning(op, graph, graph.typecast(op->getOperand(0), i32), i32);
}

Value give_unsigned(ttir::ArgMaxOp op, GraphBuilder& graph) {
  const Type wanted = unsigned_type(graph);
  return element_of(op) == wanted ? nullptr : returning(op, graph, op->getOperands(), wanted);
}

template <typename Op>
LogicalResult give_sort_indices(Op op, mlir::PatternRewriter& rewriter) {
  GraphBuilder graph(rewriter, op.getLoc());
  const bool is_narrow =
      sort_index_type(spec_of(op.getInput()), input_axis(op, op.getDim())) == kernels::DataType::UInt16;
  const Type wanted = unsigned_type(graph, is_narrow ? 16 : 32);
  if (element_of(op.getIndices()) == wanted) return failure();
  auto sorted = cast<Op>(rewriter.clone(*op));
  sorted.getIndices().setType(op.getIndices().getType().clone(wanted));
  rewriter.replaceOp(op, {sorted.getValues(), graph.typecast(sorted.getIndices(), element_of(op.getIndices()))});
  return success();
}

// A unary op's result has its input's format, and where's condition that of its branches.
Value keep_format(ElementwiseOp op, GraphBuilder& graph) {
  const Type result = element_of(op->getResult(0));
  SmallVector<Value> operands = op->getOperands();
  if (element_of(operands[0]) == result || isa<ttir::TypecastOp>(*op)) return nullptr;
  if (isa<ttir::WhereOp>(*op)) {
    operands[0] = graph.typecast(operands[0], result);
    return graph.remake(op, operands, shape_of(op->getResult(0)));
  }
  if (operands.size() > 1) return nullptr;
  if (isa<ttir::IsFiniteOp, ttir::LogicalNotOp, ttir::SignbitOp>(*op))
    return returning(op, graph, operands, element_of(operands[0]));
  return graph.remake(op, graph.typecast(operands[0], result), shape_of(op->getResult(0)));
}

// The causal form needs as many queries as keys. No query sees a later key, and further queries need a mask.
Value square_causal(ttir::SdpaOp op, GraphBuilder& graph) {
  const int64_t queries = shape_of(op.getQuery())[2];
  const int64_t keys = shape_of(op.getKey())[2];
  if (!op.getIsCausal() || op.getMask() || queries == keys) return nullptr;
  SmallVector<Value> operands = op->getOperands();
  if (keys > queries) {
    for (const int place : {1, 2}) operands[place] = graph.slice(operands[place], 2, {0, queries});
    return graph.remake(op, operands, shape_of(op));
  }
  const Type i32 = graph.builder().getI32Type();
  const auto type = op.getType().clone({1, 1, queries, keys});
  const Value is_later =
      graph.make<ttir::GreaterOp>(type, graph.reshape(graph.arange({0, keys}, i32), {1, 1, 1, keys}),
                                  graph.reshape(graph.arange({0, queries}, i32), {1, 1, queries, 1}));
  const Value mask =
      graph.make<ttir::WhereOp>(type, is_later, graph.scalar(is_later, -INFINITY), graph.scalar(is_later, 0));
  auto masked = graph.remake(op, operands, shape_of(op)).getDefiningOp<ttir::SdpaOp>();
  masked.getMaskMutable().assign(mask);
  return masked;
}

// Zeros add nothing to the scores.
Value pad_heads(ttir::SdpaOp op, GraphBuilder& graph) {
  const int64_t size = shape_of(op.getQuery())[3];
  const int64_t padded = round_up(std::max(size, shape_of(op)[3]), kTileSide);
  if (size == padded && shape_of(op)[3] == padded) return nullptr;
  SmallVector<Value> operands = op->getOperands();
  for (const int place : {0, 1, 2}) operands[place] = widened(graph, operands[place], padded);
  const Value result = graph.remake(op, operands, join({shape_of(op).drop_back(), padded}));
  result.getDefiningOp<ttir::SdpaOp>().setScaleAttr(
      graph.builder().getF64FloatAttr(op.getScale().value_or(1 / std::sqrt(size))));
  return graph.slice(result, 3, {0, shape_of(op)[3]});
}

// Its weight and bias are rows of 32. Where the channels do not fill those, they are applied after it.
Value shape_group_weights(ttir::GroupNormOp op, GraphBuilder& graph) {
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

// update_cache takes its position as a number, so the host would have to read it. The paged form takes a tensor.
Value update_by_tensor(ttir::UpdateCacheOp op, GraphBuilder& graph, const Target& target) {
  const int64_t users = shape_of(op.getInput())[2];
  if (users != shape_of(op)[0] || users > target.board.grid.cores()) return nullptr;
  Value positions = graph.typecast(op.getPositions(), graph.builder().getI32Type());
  positions = graph.broadcast(graph.reshape(positions, volume(shape_of(positions))), users);
  return graph.make<ttir::PagedUpdateCacheOp>(op.getType(), op.getCache(), graph.permute(op.getInput(), {0, 2, 1, 3}),
                                              positions, nullptr);
}

}  // namespace

LogicalResult meet_type_rules(FuncOp function, const Target& target) {
  Rules rules(function);
  rules.patterns().add(give_sort_indices<ttir::TopKOp>).add(give_sort_indices<ttir::SortOp>);
  rules.add_untyped([&](Operation* op, GraphBuilder& graph) {
    const auto update = dyn_cast<ttir::UpdateCacheOp>(op);
    return update ? update_by_tensor(update, graph, target) : nullptr;
  });
  return rules.add(look_up_rows)
      .add_untyped(rearrange_words)
      .add(give_unsigned)
      .add(gather_in_a_matrix)
      .add(shape_bilinear)
      .add(square_causal)
      .add(keep_format)
      .add(pad_heads)
      .add(shape_group_weights)
      .with_canonicalization()
      .apply();
}

}  // namespace tensim::compiler
