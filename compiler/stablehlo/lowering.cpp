#include "compiler/stablehlo/lowering.h"

#include <cmath>

namespace tensim::compiler::stablehlo {
namespace {

bool is_narrow_signed(Type element) { return element.isSignlessInteger(8) || element.isSignlessInteger(16); }

}  // namespace

Value Lowering::apply(StringRef name, ValueRange operands, Type element) {
  Dims shape;
  for (const Value operand : operands) {
    const std::optional<Dims> wider = broadcast_shape(shape, shape_of(operand));
    if (!wider) throw Refusal("its region does more than work on each element");
    shape = *wider;
  }
  Values ranked;
  for (const Value operand : operands)
    ranked.push_back(reshape(operand, with_rank(shape_of(operand), std::ssize(shape))));
  const Type type = RankedTensorType::get(shape, element ? element : element_of(operands.back()));
  return builder().create(location(), builder().getStringAttr("ttir." + name), ranked, type)->getResult(0);
}

Value Lowering::transpose(Value value, DimsRef order) {
  const Dims shape = pick(shape_of(value), order);
  const Dims kept = without_spare_ones(shape_of(value));
  Dims fewer;
  for (const int64_t dim : order) {
    if (llvm::is_contained(kept, dim)) fewer.push_back(llvm::find(kept, dim) - kept.begin());
  }
  Dims moving(order);
  llvm::erase_if(moving, [&](int64_t dim) { return shape_of(value)[dim] == 1; });
  if (order.size() > 4 && llvm::is_sorted(moving)) return reshape(value, shape);
  return reshape(permute(reshape(value, pick(shape_of(value), kept)), fewer), shape);
}

Value Lowering::moved_exactly(Value value, llvm::function_ref<Value(Value)> move) {
  const Type element = element_of(value);
  if (!element.isF32() && !element.isF64()) return move(value);
  const Value floats = typecast(value, builder().getF32Type());
  const Value bits = move(make<ttir::BitcastOp>(type_of(value).clone(u32()), floats));
  return typecast(make<ttir::BitcastOp>(type_of(bits).clone(element_of(floats)), bits), element);
}

Value Lowering::reverse(Value value, DimsRef dims) {
  if (volume(pick(shape_of(value), dims)) == 1) return value;
  return moved_exactly(value, [&](Value from) { return make<ttir::ReverseOp>(from.getType(), from, dims); });
}

Value Lowering::positions(int64_t count, int64_t dim, int64_t rank, Type element) {
  Dims shape(rank, 1);
  shape[dim] = count;
  return reshape(arange({0, count}, element), shape);
}

Value Lowering::wrapped(Value value) {
  if (!is_narrow_signed(element_of(value))) return value;
  const double half = std::ldexp(1, static_cast<int>(element_of(value).getIntOrFloatBitWidth()) - 1);
  const Value wide = typecast(value, i32());
  const Value low = apply("bitwise_and", wide, 2 * half - 1);
  return typecast(apply("subtract", apply("bitwise_xor", low, half), half), element_of(value));
}

Value Lowering::convert(Value value, Type element) {
  const Type from = element_of(value);
  if (from == element) return value;
  if (is_float(from) && is_narrow_signed(element)) {
    const double half = std::ldexp(1, static_cast<int>(element.getIntOrFloatBitWidth()) - 1);
    return typecast(clamp(typecast(value, i32()), -half, half - 1), element);
  }
  if (from.isUnsignedInteger() && from.getIntOrFloatBitWidth() >= 32 && element.isSignlessInteger(64)) {
    // In two halves, so that a value which 32 signed bits cannot hold is refused as an overflow, and does not wrap.
    const Value high = typecast(apply("logical_right_shift", value, 16), element);
    return apply("add", {apply("multiply", high, 0x1p16), typecast(apply("bitwise_and", value, 0xFFFF), element)});
  }
  const bool fits =
      from.isInteger() && element.isInteger() && from.getIntOrFloatBitWidth() < element.getIntOrFloatBitWidth();
  return fits ? typecast(value, element) : wrapped(typecast(value, element));
}

Value Lowering::pad_edges(Value value, double fill, DimsRef before, DimsRef after) {
  Dims padding;
  Dims shape;
  SmallVector<Range> kept;
  for (auto [size, first, last] : llvm::zip_equal(shape_of(value), before, after)) {
    padding.append({std::max<int64_t>(first, 0), std::max<int64_t>(last, 0)});
    shape.push_back(size + std::max<int64_t>(first, 0) + std::max<int64_t>(last, 0));
    kept.push_back({std::max<int64_t>(-first, 0), size + first + last});
  }
  if (shape_of(value) != DimsRef(shape)) value = make<ttir::PadOp>(type_of(value).clone(shape), value, padding, fill);
  return slice(value, kept);
}

// Each element gets a dimension of its own, which is padded and then merged.
Value Lowering::pad_with(Value value, double fill, DimsRef before, DimsRef after, DimsRef between) {
  Dims last(after);
  for (int64_t dim = 0; dim < rank_of(value); ++dim) {
    Dims shape(shape_of(value));
    if (between[dim] == 0 || shape[dim] == 1) continue;
    const int64_t inner = volume(DimsRef(shape).drop_front(dim + 1));
    const Value rows = reshape(value, {volume(shape) / inner, 1, inner});
    shape[dim] *= between[dim] + 1;
    value = reshape(pad_edges(rows, fill, {0, 0, 0}, {0, between[dim], 0}), shape);
    last[dim] -= between[dim];
  }
  return pad_edges(value, fill, before, last);
}

Value Lowering::pad(Value value, Value fill, DimsRef before, DimsRef after, DimsRef between) {
  if (const std::optional<double> number = number_in(fill)) return pad_with(value, *number, before, after, between);
  const Value padded = pad_with(value, 0, before, after, between);
  if (padded == value) return value;
  return where(pad_with(full(shape_of(value), truth(), 1), 0, before, after, between), padded, fill);
}

std::optional<double> number_in(Value value) {
  while (llvm::isa_and_present<ttir::BroadcastOp, ttir::ReshapeOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  if (auto full = value.getDefiningOp<ttir::FullOp>()) return full.getFillValue();
  auto constant = value.getDefiningOp<ttir::ConstantOp>();
  const auto dense = constant ? dyn_cast<mlir::DenseElementsAttr>(constant.getValue()) : nullptr;
  if (!dense || !dense.isSplat()) return std::nullopt;
  const Type element = dense.getElementType();
  if (is_float(element)) return dense.getSplatValue<mlir::FloatAttr>().getValueAsDouble();
  return dense.getSplatValue<llvm::APInt>().roundToDouble(!element.isUnsignedInteger() && !element.isInteger(1));
}

std::optional<double> identity_of(StringRef combiner, Type element) {
  const double range = is_float(element) ? INFINITY : std::ldexp(1, static_cast<int>(element.getIntOrFloatBitWidth()));
  const bool is_unsigned = element.isUnsignedInteger() || element.isInteger(1);
  if (combiner == "add" || combiner == "or" || combiner == "xor") return 0;
  if (combiner == "multiply") return 1;
  if (combiner == "and") return is_unsigned ? range - 1 : -1;
  if (combiner == "maximum") return is_unsigned ? 0 : -range / 2;
  if (combiner == "minimum") return (is_unsigned ? range : range / 2) - 1;
  return std::nullopt;
}

Dims without_spare_ones(DimsRef shape, DimsRef needed) {
  Dims kept = other_axes(std::ssize(shape));
  for (int64_t dim = std::ssize(shape) - 1; dim >= 0 && kept.size() > 4; --dim) {
    if (shape[dim] == 1 && !llvm::is_contained(needed, dim)) llvm::erase(kept, dim);
  }
  return kept;
}

Dims of_pairs(DimsRef pairs, size_t which) {
  Dims taken;
  for (size_t place = which; place < pairs.size(); place += 2) taken.push_back(pairs[place]);
  return taken;
}

}  // namespace tensim::compiler::stablehlo
