// The hyperbolic functions of CHLO, from the SFPU's own. They work in float32, in forms that neither cancel nor
// overflow.
#include <numbers>

#include "compiler/stablehlo/lowering.h"

namespace tensim::compiler::stablehlo {
namespace {

using std::numbers::ln2;

Value half_difference(Lowering& op, StringRef function, Value x) {
  return op.apply("multiply", op.apply("subtract", {op.apply(function, x), op.apply(function, op.apply("neg", x))}),
                  0.5);
}

Value sinh(Lowering& op, Value x) { return half_difference(op, "expm1", x); }
Value atanh(Lowering& op, Value x) { return half_difference(op, "log1p", x); }

Value cosh(Lowering& op, Value x) {
  const auto half_exp = [&](Value of) { return op.apply("exp", op.apply("subtract", of, ln2)); };
  return op.apply("add", {half_exp(x), half_exp(op.apply("neg", x))});
}

// log(|x| + sqrt(x^2 + 1)), with the 1 taken out of the logarithm.
Value asinh(Lowering& op, Value x) {
  constexpr double kLarge = 1e4;
  const Value size = op.apply("abs", x);
  const Value square = op.apply("square", x);
  const Value root = op.apply("sqrt", op.apply("add", square, 1));
  const Value usual = op.apply("log1p", op.apply("add", {size, op.apply("div", {square, op.apply("add", root, 1)})}));
  const Value large = op.apply("add", op.apply("log", size), ln2);
  return op.apply("multiply", {op.where(op.test("gt", size, kLarge), large, usual), op.apply("sign", x)});
}

// 2 log(sqrt((x + 1) / 2) + sqrt((x - 1) / 2))
Value acosh(Lowering& op, Value x) {
  const auto root = [&](double shift) {
    return op.apply("sqrt", op.apply("multiply", op.apply("add", x, shift), 0.5));
  };
  return op.apply("multiply", op.apply("log", op.apply("add", {root(1), root(-1)})), 2);
}

}  // namespace

void add_special_functions(RuleTable& rules) {
  const auto add = [&](StringRef name, Value (*function)(Lowering&, Value)) {
    rules.add(name, [function](Lowering& op) {
      return op.typecast(function(op, op.typecast(op.in[0], op.builder().getF32Type())), op.element());
    });
  };
  add("chlo.acosh", acosh);
  add("chlo.asinh", asinh);
  add("chlo.atanh", atanh);
  add("chlo.cosh", cosh);
  add("chlo.sinh", sinh);
}

}  // namespace tensim::compiler::stablehlo
