#include "compiler/import/stablehlo/known_integers.h"

#include <llvm/ADT/StringSwitch.h>

#include <cmath>

#include "compiler/import/stablehlo/lowering.h"

namespace tensim::compiler::stablehlo {
namespace {

std::optional<int64_t> evaluate(Operation* op, ArrayRef<int64_t> in) {
  if (auto clamp = dyn_cast<ttir::ClampOp>(op))
    return std::clamp(static_cast<double>(in[0]), clamp.getMin(), clamp.getMax());
  const int64_t a = in.front();
  const int64_t b = in.back();
  const StringRef name = op->getName().stripDialect();
  if (name == "div") return b == 0 ? std::nullopt : std::optional(a / b);
  if (name == "where") return in[a != 0 ? 1 : 2];
  return llvm::StringSwitch<std::optional<int64_t>>(name)
      .Cases({"reshape", "broadcast", "permute", "slice_static"}, a)
      .Case("typecast", element_of(op->getResult(0)).isInteger(1) ? a != 0 : a)
      .Case("neg", -a)
      .Case("sign", (a > 0) - (a < 0))
      .Case("add", a + b)
      .Case("subtract", a - b)
      .Case("multiply", a * b)
      .Case("maximum", std::max(a, b))
      .Case("minimum", std::min(a, b))
      .Case("eq", a == b)
      .Case("ne", a != b)
      .Case("lt", a < b)
      .Case("le", a <= b)
      .Case("gt", a > b)
      .Case("ge", a >= b)
      .Case("logical_and", a != 0 && b != 0)
      .Case("logical_or", a != 0 || b != 0)
      .Case("logical_not", a == 0)
      .Default(std::nullopt);
}

// What would wrap is left to the device.
bool fits(double value, Type element) {
  const double largest = std::min(*identity_of("minimum", element), 0x1p31 - 1);
  return value <= largest && value >= std::max(*identity_of("maximum", element), -largest);
}

}  // namespace

std::optional<int64_t> KnownIntegers::of(Value value, int depth) {
  constexpr int kDeepest = 200;
  Operation* op = value.getDefiningOp();
  if (op == nullptr || depth == kDeepest || !element_of(value).isInteger()) return std::nullopt;
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  std::optional<double> number = number_in(value);
  if (!number && op->getNumOperands() > 0) {
    SmallVector<int64_t> in;
    for (const Value operand : op->getOperands()) {
      const std::optional<int64_t> each = of(operand, depth + 1);
      if (!each) return known_[value] = std::nullopt;
      in.push_back(*each);
    }
    number = evaluate(op, in);
  }
  return known_[value] =
             number && fits(*number, element_of(value)) ? std::optional(static_cast<int64_t>(*number)) : std::nullopt;
}

}  // namespace tensim::compiler::stablehlo
