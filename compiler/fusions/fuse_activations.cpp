// Activations from their decomposed forms. Frameworks spell GELU and SiLU in many orders, so a chain of elementwise ops
// on one tensor is known by the function that it computes. Samples could miss a corner, so the others go by their ops.
#include <llvm/ADT/SetVector.h>

#include <array>
#include <cmath>
#include <numbers>

#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

using Formula = double (*)(double, double);

Formula formula_of(Operation* op) {
  // clang-format off
  return llvm::TypeSwitch<Operation*, Formula>(op)
      .Case([](ttir::AddOp) { return +[](double a, double b) { return a + b; }; })
      .Case([](ttir::SubtractOp) { return +[](double a, double b) { return a - b; }; })
      .Case([](ttir::MultiplyOp) { return +[](double a, double b) { return a * b; }; })
      .Case([](ttir::DivideOp) { return +[](double a, double b) { return a / b; }; })
      .Case([](ttir::PowerOp) { return +[](double a, double b) { return std::pow(a, b); }; })
      .Case([](ttir::SquareOp) { return +[](double a, double) { return a * a; }; })
      .Case([](ttir::NegOp) { return +[](double a, double) { return -a; }; })
      .Case([](ttir::ReciprocalOp) { return +[](double a, double) { return 1 / a; }; })
      .Case([](ttir::ExpOp) { return +[](double a, double) { return std::exp(a); }; })
      .Case([](ttir::TanhOp) { return +[](double a, double) { return std::tanh(a); }; })
      .Case([](ttir::ErfOp) { return +[](double a, double) { return std::erf(a); }; })
      .Case([](ttir::ErfcOp) { return +[](double a, double) { return std::erfc(a); }; })
      .Case([](ttir::SigmoidOp) { return +[](double a, double) { return 1 / (1 + std::exp(-a)); }; })
      .Case([](ttir::TypecastOp) { return +[](double a, double) { return a; }; })
      .Default(nullptr);
  // clang-format on
}

struct Chain {
  using Gate = double (*)(const Chain&, double);

  Value input;
  SmallVector<Operation*> ops;  // The last first.

  [[nodiscard]] double at(double x) const {
    llvm::DenseMap<Value, double> values = {{input, x}};
    const auto value_of = [&](Value value) { return values.contains(value) ? values[value] : *number_in(value); };
    for (Operation* op : llvm::reverse(ops)) {
      values[op->getResult(0)] = formula_of(op)(value_of(op->getOperand(0)), value_of(op->getOperands().back()));
    }
    return values[ops.front()->getResult(0)];
  }

  [[nodiscard]] bool has_erf() const { return llvm::any_of(ops, llvm::IsaPred<ttir::ErfOp, ttir::ErfcOp>); }

  // Whether it is x times the gate. Constants that were rounded to bf16 move the gate by less than the first tolerance,
  // and those written with six digits by less than the second.
  [[nodiscard]] bool is_gated_by(Gate gate) const {
    constexpr std::array kPoints = {1.0, 0.0, 1e-4, 0.1, 0.4, 0.7, 1.5, 2.2, 3.0, 4.0, 6.0, 12.0, 50.0, 1e4};
    const double tolerance = ends_in_bf16(ops.front()->getResult(0)) ? 0x1p-10 : 0x1p-17;
    const auto agrees = [&](double x) { return std::abs(at(x) - x * gate(*this, x)) <= tolerance * std::abs(x); };
    return llvm::all_of(kPoints, [&](double x) { return agrees(x) && agrees(-x); });
  }
};

// Grows backwards from `root`, and tests the chain whenever it has narrowed to one tensor.
std::optional<Chain> find_chain(Operation* root, Chain::Gate gate) {
  constexpr size_t kLongest = 16;
  Chain chain;
  llvm::SetVector<Value> open;
  open.insert(root->getResult(0));
  while (chain.ops.size() < kLongest && !open.empty()) {
    const Value latest = *llvm::max_element(open, [](Value a, Value b) {
      return b.getDefiningOp() != nullptr &&
             (a.getDefiningOp() == nullptr || a.getDefiningOp()->isBeforeInBlock(b.getDefiningOp()));
    });
    Operation* op = latest.getDefiningOp();
    if (op == nullptr || formula_of(op) == nullptr || !is_float(latest)) break;
    open.remove(latest);
    chain.ops.push_back(op);
    for (const Value operand : op->getOperands()) {
      if (!number_in(operand)) open.insert(operand);
    }
    if (open.size() != 1) continue;
    chain.input = open[0];
    if (is_float(chain.input) && shape_of(chain.input) == shape_of(root->getResult(0)) && chain.is_gated_by(gate))
      return chain;
  }
  return std::nullopt;
}

double gelu_gate(const Chain& chain, double x) {
  using std::numbers::sqrt2;
  if (chain.has_erf()) return std::erfc(-x / sqrt2) / 2;
  return (1 + std::tanh(sqrt2 * std::numbers::inv_sqrtpi * (x + 0.044715 * x * x * x))) / 2;
}

// A float32 input is not rounded first, even if the result is bf16.
template <typename Activation, typename... Attributes>
Value activate(Value x, Value result, Fusion& fusion, Attributes... attributes) {
  const Value input = fusion.typecast(x, wider_element(x, result));
  return fusion.typecast(fusion.make<Activation>(input.getType(), input, attributes...), element_of(result));
}

template <typename Op>
Value gelu(Op op, Fusion& fusion) {
  const std::optional<Chain> chain = find_chain(op, gelu_gate);
  if (!chain || !fusion.allowed()) return nullptr;
  return activate<ttir::GeluOp>(chain->input, op, fusion,
                                chain->has_erf() ? nullptr : fusion.builder().getStringAttr("tanh"));
}

template <typename Op>
Value silu(Op op, Fusion& fusion) {
  const std::optional<Chain> chain = find_chain(op, [](const Chain&, double x) { return 1 / (1 + std::exp(-x)); });
  return chain && fusion.allowed() ? activate<ttir::SiluOp>(chain->input, op, fusion) : nullptr;
}

// As a unary op, it can run inside the kernel before it.
Value relu(ttir::MaximumOp op, Fusion& fusion) {
  for (const auto& [x, floor] : either_way<ttir::MaximumOp>(op)) {
    if (number_in(floor) == 0 && is_float(x) && x.getType() == op.getType() && fusion.allowed())
      return fusion.make<ttir::ReluOp>(op.getType(), x);
  }
  return nullptr;
}

// These two give null for null, and if another op makes the value.
template <typename Op>
Value input_of(Value value) {
  auto op = value ? uncast(value).getDefiningOp<Op>() : nullptr;
  return op ? op->getOperand(0) : Value();
}

template <typename Op>
Value beside(double number, Value value) {
  auto op = value ? uncast(value).getDefiningOp<Op>() : nullptr;
  if (!op) return nullptr;
  return number_in(op.getRhs()) == number ? op.getLhs() : number_in(op.getLhs()) == number ? op.getRhs() : Value();
}

template <typename Activation>
Value activate_if_found(Value x, Value result, Fusion& fusion) {
  return x && is_float(x) && is_float(result) && shape_of(x) == shape_of(result) && fusion.allowed()
             ? activate<Activation>(x, result, fusion)
             : nullptr;
}

template <typename Op>
Value relu6(Op op, Fusion& fusion) {
  const Value capped_last = input_of<ttir::ReluOp>(beside<ttir::MinimumOp>(6, op));
  const Value x = capped_last ? capped_last : beside<ttir::MinimumOp>(6, input_of<ttir::ReluOp>(op));
  return activate_if_found<ttir::Relu6Op>(x, op, fusion);
}

template <typename Op>
Value hardsigmoid(Op op, Fusion& fusion) {
  const auto scaled = scaling(op);
  if (!scaled || rounded_to(element_of(op), scaled->second) != rounded_to(element_of(op), 1.0 / 6)) return nullptr;
  auto clamp = uncast(scaled->first).template getDefiningOp<ttir::ClampOp>();
  const Value shifted = clamp && clamp.getMin() == 0 && clamp.getMax() == 6 ? Value(clamp.getInput())
                                                                            : input_of<ttir::Relu6Op>(scaled->first);
  return activate_if_found<ttir::HardsigmoidOp>(beside<ttir::AddOp>(3, shifted), op, fusion);
}

bool is_softplus_of(Value value, Value x) {
  // From here on, tanh gives 1 in float32 for both x and its softplus.
  constexpr double kLinearFrom = 10;
  const auto is_x = [&](Value other) { return other && uncast(other) == uncast(x); };
  if (auto where = uncast(value).getDefiningOp<ttir::WhereOp>()) {
    Value condition = where.getCondition();
    while (auto cast = condition.getDefiningOp<ttir::TypecastOp>()) condition = cast.getInput();
    auto test = condition.getDefiningOp<ttir::GreaterOp>();
    return test && is_x(test.getLhs()) && number_in(test.getRhs()).value_or(0) >= kLinearFrom &&
           is_x(where.getIfTrue()) && is_softplus_of(where.getIfFalse(), x);
  }
  return is_x(input_of<ttir::SoftplusOp>(value)) || is_x(input_of<ttir::ExpOp>(input_of<ttir::Log1pOp>(value))) ||
         is_x(input_of<ttir::ExpOp>(beside<ttir::AddOp>(1, input_of<ttir::LogOp>(value))));
}

Value mish(ttir::MultiplyOp op, Fusion& fusion) {
  for (const auto& [x, gate] : either_way<ttir::MultiplyOp>(op)) {
    const Value softplus = input_of<ttir::TanhOp>(gate);
    if (softplus && is_softplus_of(softplus, x)) return activate_if_found<ttir::MishOp>(x, op, fusion);
  }
  return nullptr;
}

}  // namespace

LogicalResult fuse_activations(FuncOp function, const Target& target) {
  return Fuser(function, target)
      .add("gelu", gelu<ttir::MultiplyOp>)
      .add("gelu", gelu<ttir::DivideOp>)
      .add("silu", silu<ttir::MultiplyOp>)
      .add("silu", silu<ttir::DivideOp>)
      .add("relu", relu)
      .add("relu6", relu6<ttir::MinimumOp>)
      .add("relu6", relu6<ttir::ReluOp>)
      .add("hardsigmoid", hardsigmoid<ttir::DivideOp>)
      .add("hardsigmoid", hardsigmoid<ttir::MultiplyOp>)
      .add("mish", mish)
      .apply();
}

}  // namespace tensim::compiler
