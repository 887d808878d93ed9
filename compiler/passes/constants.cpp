#include "compiler/passes/constants.h"

#include "compiler/dialects/dialects.h"
#include "compiler/locations.h"

namespace tensim::compiler {
namespace {

Attribute attribute_of(BlockArgument argument, StringRef name) {
  return cast<FuncOp>(argument.getOwner()->getParentOp()).getArgAttr(argument.getArgNumber(), name);
}

ttcore::ArgumentTypeAttr annotation(BlockArgument argument) {
  return llvm::dyn_cast_if_present<ttcore::ArgumentTypeAttr>(attribute_of(argument, "ttcore.argument_type"));
}

// A reshape may be a view, through which the write lands in `value`.
bool is_overwritten(Value value, bool through_reshapes = true) {
  return llvm::any_of(value.getUses(), [&](mlir::OpOperand& use) {
    Operation* user = use.getOwner();
    if (through_reshapes && isa<ttir::ReshapeOp, plan::ReshapeOp>(user))
      return is_overwritten(user->getResult(0), false);
    return isa<InPlaceOp>(user) && use.getOperandNumber() == 0;
  });
}

// An unrolled loop may use one weight many thousands of times, and each of those ops asks for its role.
constexpr llvm::StringLiteral kOnlyRead = "plan.only_read";
constexpr unsigned kManyUses = 32;

}  // namespace

void mark_much_read_arguments(FuncOp function) {
  for (const BlockArgument argument : function.getArguments()) {
    const unsigned place = argument.getArgNumber();
    function.removeArgAttr(place, kOnlyRead);
    if (argument.hasNUsesOrMore(kManyUses) && !is_overwritten(argument))
      function.setArgAttr(place, kOnlyRead, mlir::UnitAttr::get(function.getContext()));
  }
}

TensorRole role_of(BlockArgument argument) {
  // A fusion writes in place only to what has no other use.
  const bool is_only_read = argument.hasNUsesOrMore(kManyUses) && attribute_of(argument, kOnlyRead);
  if ((!is_only_read && is_overwritten(argument)) || attribute_of(argument, "ttcore.kv_cache"))
    return TensorRole::State;
  const ttcore::ArgumentTypeAttr type = annotation(argument);
  if (!type || type.getValue() == ttcore::ArgumentType::input) return TensorRole::Input;
  return type.getValue() == ttcore::ArgumentType::parameter ? TensorRole::Parameter : TensorRole::Constant;
}

bool is_annotated(BlockArgument argument) { return annotation(argument) != nullptr; }

std::string name_of(BlockArgument argument) {
  const auto name = llvm::dyn_cast_if_present<mlir::StringAttr>(attribute_of(argument, "ttir.name"));
  return name ? printable(name) : "";
}

llvm::DenseSet<Value> constant_values(FuncOp function) {
  llvm::DenseSet<Value> constants;
  for (const BlockArgument argument : function.getArguments()) {
    const TensorRole role = role_of(argument);
    if (role == TensorRole::Parameter || role == TensorRole::Constant) constants.insert(argument);
  }
  for (Operation& op : function.front()) {
    if (llvm::all_of(op.getOperands(), [&](Value operand) { return constants.contains(operand); }) &&
        llvm::none_of(op.getResults(), [](Value result) { return is_overwritten(result); })) {
      constants.insert_range(op.getResults());
    }
  }
  return constants;
}

BlockArgument source_argument(Value value) {
  // Weights are prepared in a few steps. A longer chain is a computation.
  constexpr int kLongestChain = 12;
  for (int step = 0; step < kLongestChain && !isa<BlockArgument>(value); ++step) {
    Operation* producer = value.getDefiningOp();
    // The first operand stands for weights that are joined, or scaled.
    const bool gathers = isa<plan::ConcatOp, ttir::ConcatOp, plan::PrepareConvWeightsOp>(producer);
    if (producer->getNumOperands() != 1 && !gathers) return nullptr;
    value = producer->getOperand(0);
  }
  return dyn_cast<BlockArgument>(value);
}

}  // namespace tensim::compiler
