// Rotary embedding from x * cos + concat(-x2, x1) * sin, where x1 and x2 are the halves of each row, or from
// concat(x1 * cos - x2 * sin, x2 * cos + x1 * sin), where they may also be its even and its odd elements.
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

// The tensor that `value` is the even or the odd elements of.
Value alternated(Value value, int64_t which) {
  auto slice = value.getDefiningOp<ttir::SliceOp>();
  if (!slice || rank_of(value) < 2) return nullptr;
  const bool matches =
      shape_of(slice.getInput()) == DimsRef(join({shape_of(value).drop_back(), 2 * shape_of(value).back()})) &&
      slice.getBegins().back() == which && slice.getStep().back() == 2;
  return matches ? slice.getInput() : nullptr;
}

// A product with a permutation matrix, since a slice in steps would take the tiles apart.
Value evens_first(Value x, GraphBuilder& graph) {
  const int64_t width = shape_of(x).back();
  const Type i32 = graph.builder().getI32Type();
  Dims entries(width * width);
  for (int64_t from = 0; from < width; ++from) entries[from * width + from / 2 + from % 2 * (width / 2)] = 1;
  const Value matrix = graph.integer_constant(RankedTensorType::get({width, width}, i32), entries);
  return graph.make<ttir::MatmulOp>(x.getType(), x, graph.typecast(matrix, element_of(x)));
}

// How the graph has written it.
struct RotaryForm {
  bool has_half_tables = false;
  bool alternates = false;
};

Value fuse(Value op, Value x, Value cos, Value sin, RotaryForm form, Fusion& fusion) {
  const Dims shape = with_rank(shape_of(x), 4);
  Dims table = with_rank(shape_of(cos), 4);
  if (form.has_half_tables) table.back() *= 2;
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
  Value input = fusion.reshape(x, shape[2] == 1 ? Dims{1, shape[0], shape[1], shape[3]} : shape);
  if (form.alternates) input = evens_first(input, fusion);
  const auto as_table = [&](Value value) {
    return fusion.reshape(form.has_half_tables ? fusion.concat({value, value}, rank_of(value) - 1) : value, table);
  };
  return fusion.reshape(fusion.make<ttir::RotaryEmbeddingOp>(input.getType(), input, as_table(cos), as_table(sin)),
                        shape_of(op));
}

Value rotary(ttir::AddOp op, Fusion& fusion) {
  for (const auto& [straight, turned] : either_way<ttir::AddOp>(op)) {
    if (!straight.getDefiningOp<ttir::MultiplyOp>() || !turned.getDefiningOp<ttir::MultiplyOp>()) continue;
    for (const auto& [halves, sin] : either_way<ttir::MultiplyOp>(turned)) {
      for (const auto& [x, cos] : either_way<ttir::MultiplyOp>(straight)) {
        if (rotated(halves) == x) return fuse(op, x, cos, sin, {}, fusion);
      }
    }
  }
  return nullptr;
}

Value rotary_by_halves(ttir::ConcatOp op, Fusion& fusion) {
  if (op->getNumOperands() != 2 || axis(op.getDim(), rank_of(op)) != rank_of(op) - 1) return nullptr;
  auto first = op->getOperand(0).getDefiningOp<ttir::SubtractOp>();
  auto second = op->getOperand(1).getDefiningOp<ttir::AddOp>();
  if (!first || !second) return nullptr;
  const auto is_product = [](Value value, Value a, Value b) {
    return value.getDefiningOp<ttir::MultiplyOp>() &&
           llvm::is_contained(either_way<ttir::MultiplyOp>(value), std::pair(a, b));
  };
  for (const auto& [x1, cos] : either_way<ttir::MultiplyOp>(first.getLhs())) {
    for (const auto& [x2, sin] : either_way<ttir::MultiplyOp>(first.getRhs())) {
      const bool alternates = !halved(x1, 0);
      const auto whole_of = alternates ? alternated : halved;
      const Value x = whole_of(x1, 0);
      if (!x || x != whole_of(x2, 1) || !is_product(first.getLhs(), x1, cos) || !is_product(first.getRhs(), x2, sin))
        continue;
      for (const auto& [straight, turned] : either_way<ttir::AddOp>(second)) {
        if (is_product(straight, x2, cos) && is_product(turned, x1, sin))
          return fuse(op, x, cos, sin, {.has_half_tables = true, .alternates = alternates}, fusion);
      }
    }
  }
  return nullptr;
}

}  // namespace

LogicalResult fuse_rotary(FuncOp function, const Target& target) {
  return Fuser(function, target).add("rotary", rotary).add("rotary", rotary_by_halves).apply();
}

}  // namespace tensim::compiler
