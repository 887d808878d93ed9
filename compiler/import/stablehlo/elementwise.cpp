// Arithmetic, comparisons and conversions.
#include <array>
#include <cmath>

#include "compiler/import/stablehlo/lowering.h"

namespace tensim::compiler::stablehlo {
namespace {

struct Renaming {
  StringRef name;
  StringRef ttir = name;
};

constexpr std::array kSameOps = {Renaming{"atan2"},
                                 Renaming{"cbrt"},
                                 Renaming{"ceil"},
                                 Renaming{"cosine", "cos"},
                                 Renaming{"exponential", "exp"},
                                 Renaming{"exponential_minus_one", "expm1"},
                                 Renaming{"floor"},
                                 Renaming{"log"},
                                 Renaming{"log_plus_one", "log1p"},
                                 Renaming{"logistic", "sigmoid"},
                                 Renaming{"maximum"},
                                 Renaming{"minimum"},
                                 Renaming{"round_nearest_even", "round"},
                                 Renaming{"rsqrt"},
                                 Renaming{"select", "where"},
                                 Renaming{"sign"},
                                 Renaming{"sine", "sin"},
                                 Renaming{"tan"},
                                 Renaming{"tanh"},
                                 Renaming{"chlo.acos", "acos"},
                                 Renaming{"chlo.acosh", "acosh"},
                                 Renaming{"chlo.asin", "asin"},
                                 Renaming{"chlo.asinh", "asinh"},
                                 Renaming{"chlo.atan", "atan"},
                                 Renaming{"chlo.atanh", "atanh"},
                                 Renaming{"chlo.cosh", "cosh"},
                                 Renaming{"chlo.erf", "erf"},
                                 Renaming{"chlo.erf_inv", "erfinv"},
                                 Renaming{"chlo.erfc", "erfc"},
                                 Renaming{"chlo.sinh", "sinh"},
                                 Renaming{"chlo.tan", "tan"}};

constexpr std::array kOverflowingOps = {Renaming{"abs"},
                                        Renaming{"add"},
                                        Renaming{"multiply"},
                                        Renaming{"negate", "neg"},
                                        Renaming{"power", "pow"},
                                        Renaming{"subtract"},
                                        Renaming{"chlo.square", "square"}};

// Models write a scale as 1 / sqrt(64), and the fusions need it as a number. Null unless the operands are scalar floats
// that the graph states.
Value folded(Lowering& op, double (*function)(double first, double last)) {
  const auto is_stated = [](Value value) { return rank_of(value) == 0 && number_in(value); };
  if (!is_float(op.element()) || !llvm::all_of(op.in, is_stated)) return nullptr;
  return op.full({}, op.element(), function(*number_in(op.in.front()), *number_in(op.in.back())));
}

Value convert(Lowering& op) {
  const Value number =
      op.element().isBF16() || op.element().isF16() ? nullptr : folded(op, [](double x, double) { return x; });
  return number && !is_float(element_of(op.in[0])) ? number : op.convert(op.in[0], op.element());
}

Value root(Lowering& op) {
  const Value number = folded(op, [](double x, double) { return std::sqrt(x); });
  return number ? number : op.apply("sqrt", op.in);
}

// StableHLO leaves an integer's division by zero open. These give what XLA does.
Value unless_by_zero(Lowering& op, const std::function<Value(Value)>& divided_by, Value otherwise) {
  if (number_in(op.in[1]).value_or(0) != 0) return divided_by(op.in[1]);
  const Value is_fine = op.test("ne", op.in[1], 0);
  return op.where(is_fine, divided_by(op.where(is_fine, op.in[1], 1)), otherwise);
}

Value divide(Lowering& op) {
  const auto quotient = [&](Value divisor) { return op.apply("div", {op.in[0], divisor}); };
  if (const Value number = folded(op, [](double a, double b) { return a / b; })) return number;
  if (is_float(op.element())) return quotient(op.in[1]);
  return unless_by_zero(op, quotient, op.scalar(op.in[0], *identity_of("and", op.element())));
}

Value remainder(Lowering& op) {
  const auto rest = [&](Value divisor) { return op.apply("fmod", {op.in[0], divisor}); };
  return is_float(op.element()) ? rest(op.in[1]) : unless_by_zero(op, rest, op.in[0]);
}

Value round_away_from_zero(Lowering& op) {
  const Value size = op.apply("abs", op.in[0]);
  const Value whole = op.apply("floor", size);
  const Value up = op.apply("ge", op.apply("subtract", {size, whole}), 0.5);
  return op.apply("multiply", {op.apply("add", {whole, up}), op.apply("sign", op.in[0])});
}

Value clamp(Lowering& op) {
  const std::optional<double> least = number_in(op.in[0]);
  const std::optional<double> most = number_in(op.in[2]);
  if (least && most && *least <= *most && volume(shape_of(op.in[1])) >= volume(shape_of(op.in[0])))
    return op.clamp(op.in[1], *least, *most);
  return op.apply("minimum", {op.apply("maximum", {op.in[1], op.in[0]}), op.in[2]});
}

Value reduce_precision(Lowering& op) {
  const int64_t exponent = integer(op.op, "exponent_bits");
  const int64_t mantissa = integer(op.op, "mantissa_bits");
  if (exponent >= 8 && mantissa >= (op.element().getIntOrFloatBitWidth() == 16 ? 7 : 23)) return op.in[0];
  if (exponent == 5 && mantissa == 10 && op.element().isF16()) return op.in[0];
  if (exponent != 8 || mantissa != 7) throw Refusal("the device rounds only to bfloat16");
  return op.typecast(op.typecast(op.in[0], op.builder().getBF16Type()), op.element());
}

Value map_region(Lowering& op) { return op.broadcast(op.run(op.op->getRegion(0), op.in)[0], op.result().getShape()); }

}  // namespace

void add_elementwise(RuleTable& rules) {
  for (const Renaming& row : kSameOps) rules.add(row.name, [row](Lowering& op) { return op.apply(row.ttir, op.in); });
  for (const Renaming& row : kOverflowingOps) {
    rules.add(row.name, [row](Lowering& op) {
      if (op.element().isUnsignedInteger(64) && (row.name == "subtract" || row.name == "negate"))
        throw Refusal("it wraps at 64 bits, and the device's integers have 32");
      // Flax's RMSNorm subtracts a mean of 0, and torch_xla multiplies by an alpha of 1.
      const bool keeps_first = op.in.size() == 2 && shape_of(op.in[0]) == shape_of(op.in[1]) &&
                               ((row.name == "subtract" && number_in(op.in[1]) == 0) ||
                                (row.name == "multiply" && number_in(op.in[1]) == 1));
      return keeps_first ? op.in[0] : op.apply(row.ttir, op.in);
    });
  }
  rules.add("clamp", clamp);
  rules.add("compare", [](Lowering& op) { return op.test(direction(op.op).lower(), op.in[0], op.in[1]); });
  rules.add("convert", convert);
  rules.add("divide", divide);
  rules.add("imag", [](Lowering& op) { return op.full(shape_of(op.in[0]), op.element(), 0); });
  rules.add("is_finite", [](Lowering& op) { return op.apply("isfinite", op.in, op.truth()); });
  rules.add("map", map_region);
  rules.add("real", [](Lowering& op) { return op.in[0]; });
  rules.add("reduce_precision", reduce_precision);
  rules.add("remainder", remainder);
  rules.add("sqrt", root);
  rules.add("round_nearest_afz", round_away_from_zero);
}

}  // namespace tensim::compiler::stablehlo
