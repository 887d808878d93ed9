// GELU, SiLU and ReLU from their decomposed forms. Frameworks spell them in many orders, so a chain of elementwise ops
// on one tensor is known by the function that it computes.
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

  // Constants that were rounded to bf16 move it by less than this, and the sigmoid form of GELU by more.
  [[nodiscard]] bool computes(double (*function)(double)) const {
    constexpr std::array kPoints = {-50.0, -6.0, -3.0, -2.2, -1.0, -0.3, 0.0, 0.4, 1.0, 2.2, 3.0, 6.0, 50.0};
    return llvm::all_of(kPoints, [&](double x) { return std::abs(at(x) - function(x)) <= 2e-3; });
  }
};

// Grows backwards from `root`, and tests the chain whenever it has narrowed to one tensor.
std::optional<Chain> find_chain(Operation* root, double (*function)(double)) {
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
    if (is_float(chain.input) && shape_of(chain.input) == shape_of(root->getResult(0)) && chain.computes(function))
      return chain;
  }
  return std::nullopt;
}

template <typename Op>
Value gelu(Op op, Fusion& fusion) {
  const std::optional<Chain> chain =
      find_chain(op, [](double x) { return x / 2 * std::erfc(-x / std::numbers::sqrt2); });
  if (!chain || !fusion.allowed()) return nullptr;
  const bool exact = llvm::any_of(chain->ops, llvm::IsaPred<ttir::ErfOp, ttir::ErfcOp>);
  return fusion.make<ttir::GeluOp>(op.getType(), fusion.typecast(chain->input, element_of(op)),
                                   exact ? nullptr : fusion.builder().getStringAttr("tanh"));
}

template <typename Op>
Value silu(Op op, Fusion& fusion) {
  const std::optional<Chain> chain = find_chain(op, [](double x) { return x / (1 + std::exp(-x)); });
  if (!chain || !fusion.allowed()) return nullptr;
  return fusion.make<ttir::SiluOp>(op.getType(), fusion.typecast(chain->input, element_of(op)));
}

// As a unary op, it can run inside the kernel before it.
Value relu(ttir::MaximumOp op, Fusion& fusion) {
  for (const auto& [x, floor] : either_way<ttir::MaximumOp>(op)) {
    if (number_in(floor) == 0 && is_float(x) && x.getType() == op.getType() && fusion.allowed())
      return fusion.make<ttir::ReluOp>(op.getType(), x);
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
      .apply();
}

}  // namespace tensim::compiler
