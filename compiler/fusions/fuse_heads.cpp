// Splits the query, key and value of one product in one op, and joins heads again by moving whole tiles. In decode a
// user's heads are the rows of tiles, and TTNN has ops of their own for that.
#include <llvm/ADT/SetVector.h>

#include "compiler/fusions/head_views.h"
#include "compiler/locations.h"

namespace tensim::compiler {
namespace {

using kernels::kTileSide;

// The three slices that share out a tensor's columns, in order. Empty if it has other users.
SmallVector<ttir::SliceOp> thirds_of(Value joined) {
  SmallVector<ttir::SliceOp> slices;
  for (Operation* user : joined.getUsers()) {
    auto slice = dyn_cast<ttir::SliceOp>(user);
    if (!slice || shape_of(slice).drop_back() != shape_of(joined).drop_back() || slice.getStep().back() != 1) return {};
    slices.push_back(slice);
  }
  llvm::sort(slices, [](ttir::SliceOp a, ttir::SliceOp b) { return a.getBegins().back() < b.getBegins().back(); });
  int64_t column = 0;
  for (ttir::SliceOp slice : slices) {
    if (slice.getBegins().back() != column) return {};
    column += shape_of(slice).back();
  }
  const bool matches =
      slices.size() == 3 && column == shape_of(joined).back() && shape_of(slices[1]) == shape_of(slices[2]);
  return matches ? slices : SmallVector<ttir::SliceOp>();
}

llvm::SetVector<Value> sliced_floats(FuncOp function) {
  llvm::SetVector<Value> sliced;
  for (ttir::SliceOp slice : function.getOps<ttir::SliceOp>()) {
    if (is_float(slice) && rank_of(slice) > 1) sliced.insert(slice.getInput());
  }
  return sliced;
}

// Replaces the results of `parts` by those of the op that `make` builds, just after `joined`.
void replace_parts(Value joined, ArrayRef<Operation*> parts, StringRef name, const Target& target,
                   llvm::function_ref<Operation*(GraphBuilder&)> make) {
  mlir::OpBuilder builder(joined.getContext());
  builder.setInsertionPointAfterValue(joined);
  Fusion fusion(GraphBuilder(builder, fused_location(parts[0], parts)), name, parts[0], target);
  if (!fusion.allowed()) return;
  fusion.record_made();
  for (auto [part, result] : llvm::zip_equal(parts, make(fusion)->getResults()))
    part->getResult(0).replaceAllUsesWith(fusion.reshape(result, shape_of(part->getResult(0))));
}

void split_together(Value joined, const Target& target) {
  SmallVector<Operation*> parts;
  SmallVector<RankedTensorType> types;
  for (ttir::SliceOp slice : thirds_of(joined)) {
    ttir::SplitHeadsAloneOp part = only_split_of(slice);
    if (!part) return;
    parts.push_back(part);
    types.push_back(type_of(part));
  }
  if (parts.empty() || types[1] != types[2] || types[0].getShape().take_back(2) != types[1].getShape().take_back(2))
    return;
  replace_parts(joined, parts, "heads", target, [&](GraphBuilder& graph) {
    const Value rows = graph.reshape(joined, {types[0].getDimSize(0), types[0].getDimSize(2), shape_of(joined).back()});
    return graph.make<ttir::SplitHeadsOp>(types[0], types[1], types[2], rows, nullptr, false);
  });
}

void split_users(Value joined, const Target& target) {
  const int64_t users = volume(shape_of(joined).drop_back());
  const Dims rows = {1, 1, users, shape_of(joined).back()};
  if (users > std::min<int64_t>(kTileSide, target.board.grid.cores()) || !is_view(shape_of(joined), rows)) return;
  SmallVector<Operation*> parts;
  SmallVector<Type> types;
  for (ttir::SliceOp slice : thirds_of(joined)) {
    auto part = slice->hasOneUse() ? dyn_cast<ttir::ReshapeOp>(*slice->user_begin()) : nullptr;
    if (!part) return;
    parts.push_back(part);
    const int64_t size = shape_of(parts[0]->getResult(0)).back();
    const int64_t width = shape_of(slice).back();
    if (size % kTileSide != 0 || shape_of(part).back() != size || width % size != 0) return;
    types.push_back(type_of(part).clone({1, users, width / size, size}));
  }
  if (parts.empty() || cast<RankedTensorType>(types[0]).getDimSize(2) == 1) return;
  replace_parts(joined, parts, "decode-heads", target, [&](GraphBuilder& graph) {
    return graph.make<ttir::SplitUserHeadsOp>(types[0], types[1], types[2], graph.reshape(joined, rows));
  });
}

// tt-mlir knows only a permute from [B, H, S, D] to [B, S, H, D], and then a reshape.
bool is_plain_join(Operation* op) {
  auto permute = op->getOperand(0).getDefiningOp<ttir::PermuteOp>();
  return isa<ttir::ReshapeOp>(op) && permute && permute.getPermutation() == DimsRef{0, 2, 1, 3};
}

template <typename Op>
Value concatenate(Op op, Fusion& fusion) {
  const std::optional<HeadView> view = heads_joined_in(op);
  if (!view || !op.getInput().hasOneUse() || (fusion.target().options.level == 0 && !is_plain_join(op))) return nullptr;
  if (view->shape[3] % kTileSide != 0)
    return fusion.refuse("heads of " + llvm::Twine(view->shape[3]) + " are not whole tiles");
  if (!fusion.allowed()) return nullptr;
  const Value heads = fusion.reshape(view->source, view->shape);
  return fusion.reshape(fusion.infer<ttir::ConcatenateHeadsOp>(element_of(op), heads), shape_of(op));
}

// The op always gives a whole tile of users. Cutting that down would cost what it saves.
Value concatenate_users(ttir::ReshapeOp op, Fusion& fusion) {
  const DimsRef heads = shape_of(op.getInput());
  if (!llvm::isa_and_present<ttir::SdpaDecodeOp, ttir::PagedSdpaDecodeOp>(op.getInput().getDefiningOp()) ||
      heads[1] != kTileSide || heads[2] == 1 || heads[3] % kTileSide != 0 ||
      std::max(heads[1], heads[2]) > fusion.target().board.grid.cores() ||
      !is_view({1, 1, heads[1], heads[2] * heads[3]}, shape_of(op)) || !fusion.allowed()) {
    return nullptr;
  }
  return fusion.reshape(fusion.infer<ttir::ConcatenateUserHeadsOp>(element_of(op), op.getInput()), shape_of(op));
}

}  // namespace

LogicalResult fuse_heads(FuncOp function, const Target& target) {
  for (const Value joined : sliced_floats(function)) split_together(joined, target);
  for (ttir::SplitHeadsAloneOp alone : function.getOps<ttir::SplitHeadsAloneOp>()) {
    if (shape_of(alone)[1] == 1) alone.getResult().replaceAllUsesWith(alone.getInput());
  }
  return Fuser(function, target)
      .add("heads", concatenate<ttir::ReshapeOp>)
      .add("heads", concatenate<ttir::PermuteOp>)
      .with_canonicalization()
      .apply();
}

LogicalResult fuse_decode_heads(FuncOp function, const Target& target) {
  const auto decodes = [](Operation& op) { return isa<ttir::SdpaDecodeOp, ttir::PagedSdpaDecodeOp>(op); };
  // These ops take no block formats.
  if (target.options.block_format() || llvm::none_of(function.front(), decodes)) return success();
  for (const Value joined : sliced_floats(function)) split_users(joined, target);
  return Fuser(function, target).add("heads", concatenate_users).with_canonicalization().apply();
}

}  // namespace tensim::compiler
