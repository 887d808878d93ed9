// One op between a cast from bf16 to float32 and a cast back works in float32 inside, and rounds once, without them.
#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

Value widened_from(Value value) {
  auto cast = value.getDefiningOp<ttir::TypecastOp>();
  return cast && is_float(value) && element_of(cast.getInput()).isBF16() ? cast.getInput() : nullptr;
}

bool is_exact_in_bf16(Value value) {
  const std::optional<double> number = number_in(value);
  return number && rounded_to(mlir::BFloat16Type::get(value.getContext()), *number) == *number;
}

Value narrow(ttir::TypecastOp cast, Fusion& fusion) {
  Operation* op = cast.getInput().getDefiningOp();
  if (!element_of(cast).isBF16() || !element_of(cast.getInput()).isF32() || op == nullptr || !op->hasOneUse())
    return nullptr;
  const bool is_norm = traits_of(op).computes_in_float32;
  const auto can_narrow = [](Value operand) { return widened_from(operand) || is_exact_in_bf16(operand); };
  const bool is_plain =
      isa<ElementwiseOp>(op) && !isa<ttir::TypecastOp>(op) && llvm::all_of(op->getOperands(), can_narrow);
  if (!(is_norm ? static_cast<bool>(widened_from(op->getOperand(0))) : is_plain)) return nullptr;
  fusion.name_after(op);
  if (!fusion.allowed()) return nullptr;
  SmallVector<Value> operands;
  for (const Value operand : op->getOperands()) {
    const Value source = widened_from(operand);
    operands.push_back(source ? source : is_norm ? operand : fusion.typecast(operand, element_of(cast)));
  }
  Value result = fusion.remake(op, operands, shape_of(cast));
  result.setType(cast.getType());
  return result;
}

}  // namespace

LogicalResult remove_casts(FuncOp function, const Target& target) {
  return Fuser(function, target).add("casts", narrow).apply();
}

}  // namespace tensim::compiler
