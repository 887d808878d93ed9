// Softmax from exp(x - max(x)) over its sum.
#include <cmath>

#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

// JAX takes the maximum of the row's maximum and minus infinity.
Value without_floor(Value largest) {
  for (const auto& [other, floor] : either_way<ttir::MaximumOp>(largest)) {
    if (number_in(floor) == -INFINITY) return other;
  }
  return largest;
}

// Whether `largest` holds the maximum of each of the rows, however those are grouped.
bool is_maximum_of_rows(Value largest, Value rows) {
  auto op = bare(largest).getDefiningOp<ttir::MaxOp>();
  if (!op || bare(op.getInput()) != bare(rows) || shape_of(op.getInput()).back() != shape_of(rows).back()) return false;
  return reduced_along<ttir::MaxOp>(largest, shape_of(op.getInput()), rank_of(op.getInput()) - 1) != nullptr;
}

Value softmax_of(Operation* root, Value exponentials, Value total, Fusion& fusion) {
  const Value result = root->getResult(0);
  auto exp = uncast(exponentials).getDefiningOp<ttir::ExpOp>();
  const std::optional<int64_t> dim = spread_dim(total, result);
  if (!exp || !is_float(result) || !dim || shape_of(exp) != shape_of(result)) return nullptr;
  const Value summed = reduced_along<ttir::SumOp>(total, shape_of(result), *dim);
  if (!summed || uncast(summed) != exp.getResult() || !fusion.allowed()) return nullptr;

  // Any other shift stays as it is.
  Value x = exp.getInput();
  if (auto shifted = uncast(x).getDefiningOp<ttir::SubtractOp>();
      shifted && spread_dim(shifted.getRhs(), result) == dim) {
    const Value source = reduced_along<ttir::MaxOp>(without_floor(shifted.getRhs()), shape_of(result), *dim);
    const bool is_regrouped =
        *dim == rank_of(result) - 1 && is_maximum_of_rows(without_floor(shifted.getRhs()), shifted.getLhs());
    if (is_regrouped || (source && uncast(source) == uncast(shifted.getLhs()))) x = shifted.getLhs();
  }
  const Value scores = fusion.typecast(x, wider_element(x, result));
  return fusion.typecast(fusion.make<ttir::SoftmaxOp>(scores.getType(), scores, *dim, true), element_of(result));
}

Value softmax_from_quotient(ttir::DivideOp op, Fusion& fusion) {
  return softmax_of(op, op.getLhs(), op.getRhs(), fusion);
}

Value softmax_from_product(ttir::MultiplyOp op, Fusion& fusion) {
  for (const auto& [exponentials, other] : either_way<ttir::MultiplyOp>(op)) {
    auto reciprocal = uncast(other).getDefiningOp<ttir::ReciprocalOp>();
    if (reciprocal) return softmax_of(op, exponentials, reciprocal.getInput(), fusion);
  }
  return nullptr;
}

}  // namespace

LogicalResult fuse_softmax(FuncOp function, const Target& target) {
  return Fuser(function, target).add("softmax", softmax_from_quotient).add("softmax", softmax_from_product).apply();
}

}  // namespace tensim::compiler
