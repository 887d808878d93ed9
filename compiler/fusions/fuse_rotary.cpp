// Rotary embedding from x * cos + concat(-x2, x1) * sin, where x1 and x2 are the halves of each row.
#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

// The tensor that `value` is the first or second half of.
Value halved(Value value, int64_t which) {
  auto slice = value.getDefiningOp<ttir::SliceOp>();
  if (!slice || rank_of(value) < 2) return nullptr;
  const DimsRef whole = shape_of(slice.getInput());
  const int64_t half = shape_of(value).back();
  const bool matches = whole.drop_back() == shape_of(value).drop_back() && whole.back() == 2 * half &&
                       slice.getBegins().back() == which * half && slice.getStep().back() == 1;
  return matches ? slice.getInput() : nullptr;
}

Value rotated(Value value) {
  auto concat = value.getDefiningOp<ttir::ConcatOp>();
  if (!concat || concat->getNumOperands() != 2 || axis(concat.getDim(), rank_of(value)) != rank_of(value) - 1)
    return nullptr;
  auto negated = concat->getOperand(0).getDefiningOp<ttir::NegOp>();
  const Value x = negated ? halved(negated.getInput(), 1) : nullptr;
  return x && x == halved(concat->getOperand(1), 0) ? x : nullptr;
}

Value fuse(ttir::AddOp op, Value x, Value cos, Value sin, Fusion& fusion) {
  const Dims shape = with_rank(shape_of(x), 4);
  const Dims table = with_rank(shape_of(cos), 4);
  if (shape.size() != 4 || shape_of(op) != shape_of(x) || shape_of(cos) != shape_of(sin)) return nullptr;
  if (shape[3] % (2 * kernels::kTileSide) != 0)
    return fusion.refuse("each half of a head must be whole tiles, and a head has " + llvm::Twine(shape[3]));
  if (table != Dims{1, 1, shape[2], shape[3]} && table != Dims{1, 1, 1, shape[3]}) {
    return fusion.refuse("the op takes one table of cos and sin for all users and heads, and this is " +
                         shape_text(table));
  }
  if (!llvm::all_of(ValueRange{x, cos, sin, op}, [](Value value) { return element_of(value).isBF16(); }))
    return fusion.refuse("the op has no float32 form");
  if (!fusion.allowed()) return nullptr;
  // For one position, the heads fill the rows of the tiles.
  const Value input = fusion.reshape(x, shape[2] == 1 ? Dims{1, shape[0], shape[1], shape[3]} : shape);
  const auto as_table = [&](Value value) { return fusion.reshape(value, table); };
  return fusion.reshape(fusion.make<ttir::RotaryEmbeddingOp>(input.getType(), input, as_table(cos), as_table(sin)),
                        shape_of(op));
}

Value rotary(ttir::AddOp op, Fusion& fusion) {
  for (const auto& [straight, turned] : either_way<ttir::AddOp>(op)) {
    if (!straight.getDefiningOp<ttir::MultiplyOp>() || !turned.getDefiningOp<ttir::MultiplyOp>()) continue;
    for (const auto& [halves, sin] : either_way<ttir::MultiplyOp>(turned)) {
      for (const auto& [x, cos] : either_way<ttir::MultiplyOp>(straight)) {
        if (rotated(halves) == x) return fuse(op, x, cos, sin, fusion);
      }
    }
  }
  return nullptr;
}

}  // namespace

LogicalResult fuse_rotary(FuncOp function, const Target& target) {
  return Fuser(function, target).add("rotary", rotary).apply();
}

}  // namespace tensim::compiler
