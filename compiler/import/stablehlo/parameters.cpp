// JAX passes weights as it does inputs, so they are told by their use. A wrong guess changes no value: only whether the
// tensor's upload and preparation count in each iteration.
#include "compiler/import/stablehlo/parameters.h"

#include <llvm/ADT/SetVector.h>

#include "compiler/import/stablehlo/source_op.h"

namespace tensim::compiler::stablehlo {
namespace {

using ttcore::ArgumentType;

std::optional<ArgumentType> marked_type(FuncOp entry, unsigned index) {
  if (const auto marked = entry.getArgAttrOfType<ttcore::ArgumentTypeAttr>(index, "ttcore.argument_type"))
    return marked.getValue();
  return std::nullopt;
}

bool only_scales_or_shifts(Value value, int depth = 0) {
  constexpr int kDeepest = 4;
  return llvm::all_of(value.getUsers(), [&](Operation* user) {
    const StringRef name = user->getName().stripDialect();
    if (llvm::is_contained({"add", "subtract", "multiply", "divide"}, name)) return true;
    return llvm::is_contained({"broadcast_in_dim", "reshape", "convert"}, name) && depth < kDeepest &&
           only_scales_or_shifts(user->getResult(0), depth + 1);
  });
}

// Attention's biases are matrices, with a row for each head. One is added to a product whose weights end in its shape.
bool is_bias_of_weights(BlockArgument bias, Value value, ArrayRef<ArgumentType> types, int depth = 0) {
  constexpr int kDeepest = 4;
  const auto is_product = [&](Value other) {
    Operation* product = other.getDefiningOp();
    if (product == nullptr || !is(product, "dot_general")) return false;
    Value operand = product->getOperand(1);
    if (Operation* maker = operand.getDefiningOp(); maker != nullptr && is(maker, "convert"))
      operand = maker->getOperand(0);
    const auto weights = dyn_cast<BlockArgument>(operand);
    return weights && weights.getOwner() == bias.getOwner() &&
           types[weights.getArgNumber()] == ArgumentType::parameter && rank_of(weights) > rank_of(bias) &&
           llvm::equal(cast<RankedTensorType>(weights.getType()).getShape().take_back(rank_of(bias)), shape_of(bias));
  };
  return !value.use_empty() && llvm::all_of(value.getUsers(), [&](Operation* user) {
    if (is(user, "add")) return llvm::any_of(user->getOperands(), is_product);
    return llvm::is_contained({"broadcast_in_dim", "reshape", "convert"}, user->getName().stripDialect()) &&
           depth < kDeepest && is_bias_of_weights(bias, user->getResult(0), types, depth + 1);
  });
}

class WeightFinder {
 public:
  explicit WeightFinder(ModuleOp file) {
    file.walk([&](mlir::func::CallOp call) { calls_[callee_of(call)].push_back(call); });
  }

  bool is_weight(Value argument) {
    reached_ = {};
    reached_.insert(argument);
    bool is_used = false;
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
    for (size_t next = 0; next < reached_.size(); ++next) {
      for (mlir::OpOperand& use : reached_[next].getUses()) {
        const bool applies = is_applied(use);
        if (!applies && !follow(use)) return false;
        is_used |= applies;
      }
    }
    return is_used;
  }

 private:
  FuncOp callee_of(mlir::func::CallOp call) {
    return symbols_.lookupNearestSymbolFrom<FuncOp>(call, call.getCalleeAttr());
  }

  // As the weights of a product or a lookup, or as one number for each channel.
  static bool is_applied(mlir::OpOperand& use) {
    Operation* user = use.getOwner();
    const int64_t rank = rank_of(use.get());
    if (is(user, "convolution") || is(user, "dot")) return use.getOperandNumber() == 1 && rank > 1;
    if (is(user, "dot_general"))
      return use.getOperandNumber() == 1 && rank > 1 &&
             field(user, "dot_dimension_numbers", "rhs_batching_dimensions").empty();
    if (is(user, "gather")) return use.getOperandNumber() == 0 && rank == 2;
    if (is(user, "batch_norm_inference") || (is(user, "composite") && text(user, "name").ends_with("_norm")))
      return use.getOperandNumber() > 0;
    if (rank != 1 || shape_of(use.get())[0] == 1) return false;
    const bool spreads = is(user, "broadcast_in_dim") ? integers(user, "broadcast_dimensions")[0] > 0
                                                      : is(user, "reshape") && rank_of(user->getResult(0)) > 1 &&
                                                            shape_of(user->getResult(0))[0] == 1;
    // Otherwise it may be one sample that was given a batch dimension.
    return spreads && only_scales_or_shifts(user->getResult(0));
  }

  // False for a use that does more than prepare it.
  bool follow(mlir::OpOperand& use) {
    Operation* user = use.getOwner();
    const unsigned place = use.getOperandNumber();
    if (auto call = dyn_cast<mlir::func::CallOp>(user)) {
      FuncOp callee = callee_of(call);
      if (callee && !callee.isExternal()) reached_.insert(callee.getArgument(place));
    } else if (isa<mlir::func::ReturnOp>(user)) {
      for (Operation* caller : calls_.lookup(user->getParentOp())) reached_.insert(caller->getResult(place));
      return calls_.contains(user->getParentOp());
    } else if (is(user, "while") && is_invariant(user, place)) {
      reached_.insert(user->getRegion(1).getArgument(place));
      reached_.insert(user->getResult(place));
    } else if (is(user, "manual_computation")) {
      reached_.insert(user->getRegion(0).getArgument(place));
    } else if (is(user, "return")) {
      return is(user->getParentOp(), "while") && is_invariant(user->getParentOp(), place);
    } else {
      const bool moves = llvm::is_contained(
          {"reshape", "transpose", "convert", "slice", "dynamic_slice", "concatenate", "sharding_constraint"},
          user->getName().stripDialect());
      if (user->getNumResults() != 1 || !isa<RankedTensorType>(user->getResult(0).getType())) return false;
      if (!moves && (rank_of(use.get()) != 1 || rank_of(user->getResult(0)) != 1 || user->getNumRegions() > 0))
        return false;
      reached_.insert(user->getResult(0));
    }
    return true;
  }

  mlir::SymbolTableCollection symbols_;
  llvm::DenseMap<Operation*, SmallVector<Operation*>> calls_;
  llvm::SetVector<Value> reached_;
};

// Weights that are being trained change at each step.
bool takes_gradients(ModuleOp file) {
  return file
      .walk([](Operation* op) {
        const auto name = dyn_cast<mlir::NameLoc>(op->getLoc());
        return name && name.getName().strref().contains("transpose(jvp(") ? mlir::WalkResult::interrupt()
                                                                          : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

}  // namespace

bool is_donated(FuncOp entry, unsigned index) {
  return entry.getArgAttr(index, "tf.aliasing_output") || entry.getArgAttr(index, "jax.buffer_donor");
}

SmallVector<ArgumentType> argument_types(FuncOp entry) {
  SmallVector<ArgumentType> types;
  bool is_marked = false;
  for (unsigned index = 0; index < entry.getNumArguments(); ++index) {
    const std::optional<ArgumentType> marked = marked_type(entry, index);
    is_marked |= marked.has_value();
    types.push_back(marked.value_or(ArgumentType::input));
  }
  auto file = entry->getParentOfType<ModuleOp>();
  if (is_marked || takes_gradients(file)) return types;
  WeightFinder finder(file);
  const auto mark_if = [&](auto is_parameter) {
    for (const BlockArgument argument : entry.getArguments()) {
      const auto tensor = dyn_cast<RankedTensorType>(argument.getType());
      if (tensor && isa<mlir::FloatType>(tensor.getElementType()) && !is_donated(entry, argument.getArgNumber()) &&
          is_parameter(argument))
        types[argument.getArgNumber()] = ArgumentType::parameter;
    }
  };
  mark_if([&](BlockArgument argument) { return finder.is_weight(argument); });
  mark_if(
      [&](BlockArgument argument) { return rank_of(argument) > 1 && is_bias_of_weights(argument, argument, types); });
  // With no input, the whole program would be evaluated once and take no time.
  const auto is_input = [&](BlockArgument argument) {
    return types[argument.getArgNumber()] == ArgumentType::input && !argument.use_empty();
  };
  if (llvm::none_of(entry.getArguments(), is_input)) types.assign(types.size(), ArgumentType::input);
  return types;
}

}  // namespace tensim::compiler::stablehlo
