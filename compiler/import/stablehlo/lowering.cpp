#include "compiler/import/stablehlo/lowering.h"

#include <cmath>

#include "compiler/passes/arithmetic.h"

namespace tensim::compiler::stablehlo {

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

Value Lowering::reverse(Value value, DimsRef dims) {
  if (volume(pick(shape_of(value), dims)) == 1) return value;
  return make<ttir::ReverseOp>(value.getType(), value, dims);
}

Value Lowering::positions(int64_t count, int64_t dim, int64_t rank, Type element) {
  Dims shape(rank, 1);
  shape[dim] = count;
  return reshape(arange({0, count}, element), shape);
}

Value Lowering::convert(Value value, Type element) {
  if (!is_float(element_of(value)) || !(element.isInteger(8) || element.isInteger(16))) return typecast(value, element);
  const Value whole = typecast(value, i32());
  return typecast(clamp(whole, *identity_of("maximum", element), *identity_of("minimum", element)), element);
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

std::optional<double> number_in(Value value) { return stated_number(value); }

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
