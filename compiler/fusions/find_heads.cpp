// Takes attention's heads out of a projection by whole tiles, where a reshape and a permute would move rows of them.
// Heads of other sizes become whole tiles in the weights, once: zeros add nothing to a score or to a product.
#include <cmath>

#include "compiler/fusions/head_views.h"
#include "compiler/passes/strided_view.h"

namespace tensim::compiler {
namespace {

using kernels::kTileSide;

std::optional<HeadView> as_heads(const StridedView& view, DimsRef shape, bool transposed) {
  const std::optional<SmallVector<Runs>> by_dim = runs_by_dim(view.runs, shape);
  if (!by_dim || rank_of(view.source) < 2) return std::nullopt;
  const size_t across = shape.size() - (transposed ? 2 : 1);
  const size_t down = shape.size() - (transposed ? 1 : 2);
  const int64_t width = shape_of(view.source).back();
  const int64_t size = shape[across];
  const int64_t length = shape[down];
  if ((*by_dim)[across] != Runs{{size, 1}} || (*by_dim)[down] != Runs{{length, width}}) return std::nullopt;
  Runs outer;
  for (const Runs& runs : ArrayRef(*by_dim).drop_back(2)) outer.append(runs);
  outer = merged(outer);
  const Run heads = !outer.empty() && outer.back().stride < width ? outer.pop_back_val() : Run{1, size};
  const int64_t batch = volume(shape_of(view.source)) / (length * width);
  // GPT-NeoX and Bloom have each head's query, key and value side by side.
  if (outer != merged(Run{batch, length * width}) || batch * length * width != volume(shape_of(view.source)) ||
      (heads.stride != size && heads.stride != 3 * size) ||
      view.offset + (heads.size - 1) * heads.stride + size > width) {
    return std::nullopt;
  }
  if (heads.stride != size && (heads.size * heads.stride != width || view.offset + size > heads.stride))
    return std::nullopt;
  return HeadView{view.source, {batch, heads.size, length, size}, view.offset, heads.stride, transposed};
}

// Gives `dim`, which holds `heads` heads, zeros after each of them up to a size of `padded`.
Value with_heads_padded(GraphBuilder& graph, Value matrix, int64_t dim, int64_t heads, int64_t padded) {
  Dims shape(shape_of(matrix));
  const int64_t size = shape[dim] / heads;
  if (size == padded) return matrix;
  shape[dim] = heads * padded;
  if (dim == rank_of(matrix) - 1) {
    const Value apart = graph.reshape(matrix, {1, volume(shape_of(matrix).drop_back()), heads, size});
    return graph.reshape(graph.widened(apart, padded), shape);
  }
  const Value apart = graph.reshape(matrix, {1, heads, size, shape.back()});
  const Type type = type_of(apart).clone({1, heads, padded, shape.back()});
  return graph.reshape(graph.make<ttir::PadOp>(type, apart, Dims{0, 0, 0, 0, 0, padded - size, 0, 0}), shape);
}

// The view's columns of a tensor that is as wide as its source.
Value columns_of(const HeadView& view, GraphBuilder& graph, Value tensor) {
  const int64_t heads = view.shape[1];
  const int64_t size = view.shape[3];
  if (view.stride == size) return graph.slice(tensor, rank_of(tensor) - 1, {view.first, heads * size});
  const DimsRef rows = shape_of(tensor).drop_back();
  const Value apart = graph.reshape(tensor, {volume(rows), heads, view.stride});
  return graph.reshape(graph.slice(apart, 2, {view.first, size}), join({rows, heads * size}));
}

// [B, H, S, padded]. Unless the heads lie side by side at that size, the source is a projection.
Value split(const HeadView& view, int64_t padded, GraphBuilder& graph) {
  const DimsRef shape = view.shape;
  const auto columns = [&](GraphBuilder& at, Value tensor) {
    return with_heads_padded(at, columns_of(view, at, tensor), rank_of(tensor) - 1, shape[1], padded);
  };
  const Value rows = view.stride == padded && shape[3] == padded
                         ? columns(graph, view.source)
                         : with_columns(view.source.getDefiningOp(), graph.builder(), columns);
  return graph.make<ttir::SplitHeadsAloneOp>(type_of(rows).clone({shape[0], shape[1], shape[2], padded}),
                                             graph.reshape(rows, {shape[0], 1, shape[2], shape[1] * padded}));
}

Value pad_attention(ttir::SdpaOp op, Fusion& fusion) {
  const int64_t size = shape_of(op.getQuery())[3];
  const int64_t padded = round_up(std::max(size, shape_of(op)[3]), kTileSide);
  if ((size == padded && shape_of(op)[3] == padded) || op.getPageTable()) return nullptr;
  SmallVector<Value> operands = op->getOperands();
  SmallVector<std::optional<HeadView>> views;
  for (const Value operand : ArrayRef(operands).take_front(3)) {
    std::optional<HeadView>& view = views.emplace_back(heads_split_into(operand));
    if (view && (view->transposed || !is_projection(view->source.getDefiningOp(), fusion.target()))) view.reset();
  }
  if ((!views[0] && !views[1] && !views[2]) || !fusion.allowed()) return nullptr;
  for (auto [operand, view] : llvm::zip(operands, views)) {
    operand = view ? fusion.reshape(split(*view, padded, fusion), join({shape_of(operand).drop_back(), padded}))
                   : fusion.widened(operand, padded);
  }
  auto wide = fusion.remake(op, operands, join({shape_of(op).drop_back(), padded})).getDefiningOp<ttir::SdpaOp>();
  wide.setScaleAttr(fusion.builder().getF64FloatAttr(op.getScale().value_or(1 / std::sqrt(size))));
  return fusion.slice(wide, 3, {0, shape_of(op)[3]});
}

// Attention pads any heads. For other ops, it is not worth more than twice the columns.
bool is_worth_padding(int64_t size) { return size % kTileSide != 0 && 2 * size >= kTileSide; }

// The projection after attention takes the padded heads, with rows of zeros in its weights.
template <typename Op>
Value pad_output(Op op, Fusion& fusion) {
  const std::optional<HeadView> view = heads_joined_in(op.getA());
  if (!view || !is_projection(op, fusion.target())) return nullptr;
  const DimsRef shape = view->shape;
  auto cut = view->source.template getDefiningOp<ttir::SliceOp>();
  const bool was_padded = cut && cut.getInput().template getDefiningOp<ttir::SdpaOp>() &&
                          shape_of(cut.getInput()).drop_back() == shape.drop_back() && cut.getBegins().back() == 0 &&
                          cut.getStep().back() == 1 && shape_of(cut.getInput())[3] % kTileSide == 0;
  if ((!was_padded && !is_worth_padding(shape[3])) || !fusion.allowed()) return nullptr;
  const int64_t padded = was_padded ? shape_of(cut.getInput())[3] : round_up(shape[3], kTileSide);
  SmallVector<Value> operands = op->getOperands();
  operands[1] = with_heads_padded(fusion, op.getB(), 0, shape[1], padded);

  Operation* rows = op.getA().getDefiningOp();
  {
    const mlir::OpBuilder::InsertionGuard guard(fusion.builder());
    fusion.builder().setInsertionPoint(rows);
    GraphBuilder graph(fusion.builder(), rows->getLoc());
    const Value heads = was_padded ? cut.getInput() : graph.widened(graph.reshape(view->source, shape), padded);
    operands[0] = graph.reshape(graph.infer<ttir::ConcatenateHeadsOp>(element_of(heads), heads),
                                join({shape_of(op.getA()).drop_back(), shape[1] * padded}));
  }
  return fusion.remake(op, operands, shape_of(op));
}

// Whether all that uses `value` only goes on to make heads of it, which are then the ones to split.
bool leads_to_heads(Value value) {
  return llvm::all_of(value.getUsers(), [](Operation* user) {
    if (!is_strided_read(user)) return false;
    const std::optional<HeadView> view = heads_split_into(user->getResult(0));
    return (view && view->shape[1] > 1) || leads_to_heads(user->getResult(0));
  });
}

// One head is only a reshape, but as keys or values it can be split together with its queries.
bool is_shared_head(Value head, const HeadView& view) {
  return llvm::isa_and_present<ttir::MatmulOp, ttir::LinearOp>(view.source.getDefiningOp()) &&
         llvm::any_of(head.getUsers(), llvm::IsaPred<ttir::SdpaOp, ttir::RotaryEmbeddingOp, ttir::FillCacheOp>);
}

template <typename Op, bool kPads>
Value split_heads(Op op, Fusion& fusion) {
  const std::optional<HeadView> view = heads_split_into(op);
  if (!view || (view->shape[1] == 1 && !is_shared_head(op, *view)) || leads_to_heads(op)) return nullptr;
  const int64_t size = view->shape[3];
  const bool has_weights = is_projection(view->source.getDefiningOp(), fusion.target());
  if (kPads && !(has_weights && is_worth_padding(size))) return nullptr;
  if (!kPads && size % kTileSide != 0) return fusion.refuse("heads of " + llvm::Twine(size) + " are not whole tiles");
  if ((view->stride != size && !has_weights) || !fusion.allowed()) return nullptr;
  const Value heads = fusion.slice(split(*view, round_up(size, kTileSide), fusion), 3, {0, size});
  return fusion.reshape(view->transposed ? fusion.permute(heads, {0, 1, 3, 2}) : heads, shape_of(op));
}

// A norm of each head is the same after the split as before it.
Value split_before_norm(ttir::PermuteOp op, Fusion& fusion) {
  Operation* norm = op.getInput().getDefiningOp();
  if (!llvm::isa_and_present<ttir::RmsNormOp, ttir::LayerNormOp>(norm) || !norm->hasOneUse() ||
      op.getPermutation() != DimsRef{0, 2, 1, 3} || shape_of(op)[2] == 1 || shape_of(op)[3] % kTileSide != 0 ||
      !norm->getOperand(0).getDefiningOp<ttir::ReshapeOp>() || !fusion.allowed()) {
    return nullptr;
  }
  SmallVector<Value> operands = norm->getOperands();
  fusion.name_after(norm);
  const mlir::OpBuilder::InsertionGuard guard(fusion.builder());
  fusion.builder().setInsertionPoint(norm);
  operands[0] = fusion.permute(operands[0], op.getPermutation());
  return GraphBuilder(fusion.builder(), norm->getLoc()).remake(norm, operands, shape_of(op));
}

template <bool kPads>
LogicalResult split_all(FuncOp function, const Target& target) {
  const StringRef name = kPads ? "head-padding" : "heads";
  return Fuser(function, target)
      .add(name, split_heads<ttir::ReshapeOp, kPads>)
      .add(name, split_heads<ttir::PermuteOp, kPads>)
      .add(name, split_heads<ttir::SliceOp, kPads>)
      .apply();
}

}  // namespace

std::optional<HeadView> heads_split_into(Value heads) {
  if (rank_of(heads) < 3 || !is_float(heads)) return std::nullopt;
  for (const SmallVector<StridedView> views = views_of(heads); const StridedView& view : llvm::reverse(views)) {
    for (const bool transposed : {false, true}) {
      std::optional<HeadView> found = as_heads(view, shape_of(heads), transposed);
      if (found) return is_constant(view.source) ? std::nullopt : found;
    }
  }
  return std::nullopt;
}

std::optional<HeadView> heads_joined_in(Value rows) {
  if (rank_of(rows) == 0 || !is_float(rows)) return std::nullopt;
  for (const StridedView& view : views_of(rows)) {
    if (rank_of(view.source) < 3 || volume(shape_of(view.source)) != volume(shape_of(rows))) continue;
    const int64_t size = shape_of(view.source).back();
    const int64_t length = shape_of(view.source).drop_back().back();
    const int64_t heads = shape_of(rows).back() / size;
    if (heads < 2 || length == 1 || heads * size != shape_of(rows).back()) continue;
    const int64_t batch = volume(shape_of(rows)) / (heads * length * size);
    if (view.runs == merged({{batch, heads * length * size}, {length, size}, {heads, length * size}, {size, 1}}))
      return HeadView{view.source, {batch, heads, length, size}, 0, size};
  }
  return std::nullopt;
}

ttir::SplitHeadsAloneOp only_split_of(Value rows) {
  if (!rows.hasOneUse()) return nullptr;
  Operation* user = *rows.user_begin();
  const bool keeps_rows = isa<ttir::ReshapeOp>(user) && rank_of(user->getResult(0)) > 0 &&
                          shape_of(user->getResult(0)).back() == shape_of(rows).back();
  return keeps_rows ? only_split_of(user->getResult(0)) : dyn_cast<ttir::SplitHeadsAloneOp>(user);
}

bool is_projection(Operation* op, const Target& target) {
  return llvm::isa_and_present<ttir::MatmulOp, ttir::LinearOp>(op) && target.options.const_eval &&
         rank_of(op->getOperand(1)) == 2 && llvm::all_of(op->getOperands().drop_front(), is_constant);
}

Value with_columns(Operation* projection, mlir::OpBuilder& builder,
                   llvm::function_ref<Value(GraphBuilder&, Value)> columns) {
  const mlir::OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(projection);
  GraphBuilder graph(builder, projection->getLoc());
  SmallVector<Value> operands = projection->getOperands();
  for (Value& operand : llvm::drop_begin(operands)) operand = columns(graph, operand);
  return graph.remake(projection, operands,
                      join({shape_of(projection->getResult(0)).drop_back(), shape_of(operands[1]).back()}));
}

LogicalResult find_heads(FuncOp function, const Target& target) {
  // Attention is padded first, while its heads are still seen to come from projections.
  return success(succeeded(Fuser(function, target).add("heads", split_before_norm).apply()) &&
                 succeeded(Fuser(function, target).add("head-padding", pad_attention).apply()) &&
                 succeeded(Fuser(function, target)
                               .add("head-padding", pad_output<ttir::MatmulOp>)
                               .add("head-padding", pad_output<ttir::LinearOp>)
                               .apply()) &&
                 succeeded(split_all<true>(function, target)) && succeeded(split_all<false>(function, target)));
}

}  // namespace tensim::compiler
