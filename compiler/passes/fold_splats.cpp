// Keeps every tensor of one value as a ttir.full, so that later passes can shrink it or pass it as a number.
#include <cmath>

#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

// As the element type holds it. What lies beyond the type's range was a wider type's "no limit", and becomes its own.
double representable(double value, Type element) {
  if (auto real = dyn_cast<mlir::FloatType>(element)) {
    if (!std::isfinite(value)) return value;
    const double largest = llvm::APFloat::getLargest(real.getFloatSemantics()).convertToDouble();
    return mlir::FloatAttr::get(real, std::clamp(value, -largest, largest)).getValueAsDouble();
  }
  if (std::isnan(value)) return 0;
  const double range = std::ldexp(1, static_cast<int>(element.getIntOrFloatBitWidth()));
  const double lowest = element.isUnsignedInteger() || element.isInteger(1) ? 0 : -range / 2;
  if (value < lowest && lowest == 0 && value >= -range) value += range;
  return std::clamp(std::trunc(value), lowest, lowest + range - 1);
}

Value fill(GraphBuilder& graph, Value like, double value) {
  return graph.full(shape_of(like), element_of(like), representable(value, element_of(like)));
}

Value constant_as_full(ttir::ConstantOp op, GraphBuilder& graph) {
  const auto dense = dyn_cast<mlir::DenseElementsAttr>(op.getValue());
  if (!dense || !dense.isSplat()) return nullptr;
  const Type element = dense.getElementType();
  if (!element.isInteger()) return fill(graph, op, dense.getSplatValue<mlir::FloatAttr>().getValueAsDouble());
  const bool is_signed = !element.isUnsignedInteger() && !element.isInteger(1);
  return fill(graph, op, dense.getSplatValue<llvm::APInt>().roundToDouble(is_signed));
}

Value round_full(ttir::FullOp op, GraphBuilder& graph) {
  const double value = op.getFillValue();
  return std::isnan(value) || representable(value, element_of(op)) == value ? nullptr : fill(graph, op, value);
}

template <typename Op>
Value absorb(Op op, GraphBuilder& graph) {
  auto full = op.getInput().template getDefiningOp<ttir::FullOp>();
  return full ? fill(graph, op, full.getFillValue()) : nullptr;
}

// A number that the integer cannot hold wraps or is refused, which is left to the cast.
Value absorb_cast(ttir::TypecastOp op, GraphBuilder& graph) {
  auto full = op.getInput().getDefiningOp<ttir::FullOp>();
  if (!full) return nullptr;
  const double value = representable(full.getFillValue(), element_of(full));
  const bool fits =
      !element_of(op).isInteger() || !std::isfinite(value) || representable(value, element_of(op)) == std::trunc(value);
  return fits ? fill(graph, op, value) : nullptr;
}

}  // namespace

LogicalResult fold_splats(FuncOp function, const Target& /*target*/) {
  return Rules(function)
      .add(constant_as_full)
      .add(round_full)
      .add(absorb<ttir::BroadcastOp>)
      .add(absorb<ttir::PermuteOp>)
      .add(absorb<ttir::RepeatOp>)
      .add(absorb<ttir::ReshapeOp>)
      .add(absorb<ttir::SliceOp>)
      .add(absorb_cast)
      .with_canonicalization()
      .apply();
}

}  // namespace tensim::compiler
