// Splits and joins attention's heads by moving whole tiles, where a reshape and a permute would move rows of them.
#include <llvm/ADT/SetVector.h>

#include "compiler/fusions/fuser.h"
#include "compiler/locations.h"

namespace tensim::compiler {
namespace {

// Between [B, S, H, D] and [B, H, S, D].
bool swaps_heads(Operation* op) {
  auto permute = llvm::dyn_cast_if_present<ttir::PermuteOp>(op);
  return permute && permute.getPermutation() == DimsRef{0, 2, 1, 3};
}

Operation* only_user(Operation* op) { return op->hasOneUse() ? *op->user_begin() : nullptr; }

// A slice that becomes heads, perhaps by way of a norm of each.
struct Part {
  ttir::SliceOp slice;
  Operation* norm = nullptr;
  Operation* permute = nullptr;

  [[nodiscard]] DimsRef shape() const { return shape_of(permute->getResult(0)); }
};

std::optional<Part> part_of(Operation* user) {
  Part part{dyn_cast<ttir::SliceOp>(user)};
  if (!part.slice || shape_of(part.slice).drop_back() != shape_of(part.slice.getInput()).drop_back() ||
      part.slice.getStep().back() != 1) {
    return std::nullopt;
  }
  Operation* next = only_user(user);
  while (llvm::isa_and_present<ttir::ReshapeOp>(next)) next = only_user(next);
  if (llvm::isa_and_present<ttir::RmsNormOp, ttir::LayerNormOp>(next) &&
      bare(next->getOperand(0)) == part.slice.getResult()) {
    part.norm = std::exchange(next, only_user(next));
  }
  part.permute = next;
  return swaps_heads(next) && part.shape()[1] * part.shape()[3] == shape_of(part.slice).back() ? std::optional(part)
                                                                                               : std::nullopt;
}

void split(Value joined, const Target& target) {
  SmallVector<Part> parts;
  for (Operation* user : joined.getUsers()) {
    const std::optional<Part> part = part_of(user);
    if (!part) return;
    parts.push_back(*part);
  }
  llvm::sort(parts, [](Part a, Part b) { return a.slice.getBegins().back() < b.slice.getBegins().back(); });
  int64_t column = 0;
  SmallVector<Operation*> replaced;
  for (Part& part : parts) {
    if (part.slice.getBegins().back() != column || part.shape().drop_front(2) != parts[0].shape().drop_front(2)) return;
    column += shape_of(part.slice).back();
    replaced.append({part.permute, part.permute->getOperand(0).getDefiningOp()});
  }
  if (parts.size() != 3 || column != shape_of(joined).back() || parts[1].shape() != parts[2].shape()) return;

  mlir::OpBuilder builder(joined.getContext());
  builder.setInsertionPointAfterValue(joined);
  Fusion fusion(GraphBuilder(builder, fused_location(parts[0].permute, replaced)), "heads", parts[0].permute, target);
  const DimsRef query = parts[0].shape();
  if (query[3] % kernels::kTileSide != 0) {
    fusion.refuse("heads of " + llvm::Twine(query[3]) + " are not whole tiles");
    return;
  }
  if (!fusion.allowed()) return;
  fusion.record_made();
  const auto type = [&](size_t index) { return type_of(joined).clone(parts[index].shape()); };
  Operation* heads = fusion.make<ttir::SplitHeadsOp>(
      type(0), type(1), type(2), fusion.reshape(joined, {query[0], query[2], column}), nullptr, false);
  for (auto [part, result] : llvm::zip_equal(parts, heads->getResults())) {
    Value replacement = result;
    if (part.norm != nullptr) {
      builder.setInsertionPoint(part.permute);
      SmallVector<Value> operands = part.norm->getOperands();
      operands[0] = result;
      replacement = GraphBuilder(builder, part.norm->getLoc()).remake(part.norm, operands, part.shape());
    }
    part.permute->getResult(0).replaceAllUsesWith(replacement);
  }
}

Value concatenate(ttir::ReshapeOp op, Fusion& fusion) {
  Operation* permute = op.getInput().getDefiningOp();
  if (!swaps_heads(permute) || !is_float(op) || !permute->hasOneUse() || rank_of(op) == 0) return nullptr;
  const DimsRef heads = shape_of(permute->getOperand(0));
  if (shape_of(op).back() != heads[1] * heads[3] || heads[1] == 1 || heads[2] == 1) return nullptr;
  if (heads[3] % kernels::kTileSide != 0)
    return fusion.refuse("heads of " + llvm::Twine(heads[3]) + " are not whole tiles");
  if (!fusion.allowed()) return nullptr;
  const Type rows = op.getType().clone({heads[0], heads[2], heads[1] * heads[3]});
  return fusion.reshape(fusion.make<ttir::ConcatenateHeadsOp>(rows, permute->getOperand(0)), shape_of(op));
}

}  // namespace

LogicalResult fuse_heads(FuncOp function, const Target& target) {
  llvm::SetVector<Value> sliced;
  for (ttir::SliceOp slice : function.getOps<ttir::SliceOp>()) sliced.insert(slice.getInput());
  // tt-mlir joins heads at every level, but splits them only with its optimizer.
  for (const Value joined : sliced) {
    if (target.options.level > 0 && is_float(joined)) split(joined, target);
  }
  return Fuser(function, target).add("heads", concatenate).with_canonicalization().apply();
}

}  // namespace tensim::compiler
