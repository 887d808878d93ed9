#include "compiler/spmd/propagate.h"

#include "compiler/experts/ops.h"
#include "compiler/experts/routers.h"
#include "compiler/passes/constants.h"

namespace tensim::compiler::spmd {
namespace {

using Assignment = std::array<int64_t, 2>;  // By mesh axis, the factor that it splits.

Sharding sharding_by(DimsRef factors, Assignment assignment) {
  Sharding sharding = kReplicated;
  for (const int axis : {0, 1}) {
    const auto* found = llvm::find(factors, assignment.at(axis));
    if (assignment.at(axis) != kWhole && found != factors.end())
      sharding.at(axis) = static_cast<int>(found - factors.begin());
  }
  return sharding;
}

bool applies_weights(Operation* op) {
  if (!isa<ttir::MatmulOp, ttir::LinearOp, ttir::DotGeneralOp>(op)) return false;
  const BlockArgument source = source_argument(op->getOperand(1));
  return source && (role_of(source) == TensorRole::Parameter || (!is_annotated(source) && rank_of(source) == 2));
}

// As the latent of latent attention. Its norm needs it whole, and gathering it takes longer than reading all the
// weight.
bool is_small_and_only_sliced(Operation* op) {
  constexpr int64_t kSmallWeight = int64_t{1} << 22;
  const auto cuts_columns = [](Operation* user) {
    return isa<ttir::SliceOp>(user) && shape_of(user->getOperand(0)).back() != shape_of(user->getResult(0)).back();
  };
  const bool is_reshaped = op->hasOneUse() && isa<ttir::ReshapeOp>(*op->user_begin());
  const auto users = (is_reshaped ? *op->user_begin() : op)->getUsers();
  const auto is_norm = llvm::IsaPred<ttir::RmsNormOp, ttir::TypecastOp>;
  return volume(shape_of(op->getOperand(1))) <= kSmallWeight && llvm::all_of(users, cuts_columns) &&
         llvm::any_of(users, [&](Operation* slice) { return llvm::any_of(slice->getUsers(), is_norm); });
}

class Propagation {
 public:
  explicit Propagation(FuncOp function) : function_(function), mesh_(mesh_of(function)) {}

  Splits run(bool splits_weights) {
    for (const BlockArgument argument : function_.getArguments())
      splits_.values[argument] = given(argument).value_or(kReplicated);
    const llvm::DenseSet<Operation*> routers = experts::routers_of(function_);
    for (Operation& op : function_.front().without_terminator()) {
      if (take_stated(&op)) continue;
      Plan& plan = plans_[&op] = {factors_of(&op)};
      for (const int axis : {0, 1}) {
        if (splits_weights)
          splits_.weights_split += try_split(&op, plan, axis, experts::shared_factors(&op, mesh_).at(axis));
      }
      follow_operands(&op, splits_weights && !routers.contains(&op));
    }
    auto& returned = splits_.ops[&function_.front().back()].operands;
    for (unsigned index = 0; index < function_.getNumResults(); ++index)
      returned.push_back(on_mesh(function_.getResultAttr(index, kSharding)));
    for (Operation& op : llvm::reverse(function_.front())) {
      if (plans_.contains(&op)) follow_users(&op);
    }
    for (const BlockArgument argument : function_.getArguments()) {
      if (!given(argument)) splits_.values[argument] = {wanted(argument, 0), wanted(argument, 1)};
    }
    return std::move(splits_);
  }

 private:
  struct Plan {
    Factors factors;
    Assignment assignment = {kWhole, kWhole};
  };

  // An axis of one chip splits nothing.
  [[nodiscard]] std::optional<Sharding> on_mesh(Attribute attribute) const {
    std::optional<Sharding> sharding = sharding_in(attribute);
    for (const int axis : {0, 1}) {
      if (sharding && mesh_.size(axis) == 1) sharding->at(axis) = -1;
    }
    return sharding;
  }

  std::optional<Sharding> given(BlockArgument argument) {
    return on_mesh(function_.getArgAttr(argument.getArgNumber(), kSharding));
  }

  // A chip's own part is whole, as far as the ops on it know.
  bool take_stated(Operation* op) {
    if (!isa<ttir::ShardingConstraintOp, ttir::ToLocalOp, ttir::ToGlobalOp>(op)) return false;
    const Sharding stated = *on_mesh(op->getAttr("sharding"));
    const Sharding result = isa<ttir::ToLocalOp>(op) ? kReplicated : stated;
    splits_.ops[op] = {{isa<ttir::ToGlobalOp>(op) ? kReplicated : stated}, {result}};
    splits_.values[op->getResult(0)] = result;
    return true;
  }

  [[nodiscard]] bool divides(Operation* op, const Factors& factors, Assignment assignment) const {
    for (auto [value, own] : llvm::zip_equal(llvm::concat<Value>(op->getOperands(), op->getResults()),
                                             llvm::concat<const Dims>(factors.operands, factors.results))) {
      if (split_fault(shape_of(value), mesh_, sharding_by(own, assignment))) return false;
    }
    if (isa<ttir::ArgMaxOp>(op) && assignment[0] == assignment[1] && factors.is_summed(assignment[0])) return false;
    for (const int axis : {0, 1}) {
      if (factors.ring == kWhole || assignment.at(axis) != factors.ring) continue;
      if (assignment[0] == assignment[1] ||
          shape_of(op->getResult(0))[2] % (mesh_.size(axis) * kernels::kTileSide) != 0)
        return false;
    }
    return true;
  }

  bool try_split(Operation* op, Plan& plan, int axis, int64_t factor) const {
    Assignment tried = plan.assignment;
    if (factor == kWhole || mesh_.size(axis) == 1 || std::exchange(tried.at(axis), factor) != kWhole ||
        !divides(op, plan.factors, tried))
      return false;
    plan.assignment = tried;
    return true;
  }

  void record(Operation* op, const Plan& plan) {
    OpSplit split;
    for (const Dims& operand : plan.factors.operands)
      split.operands.emplace_back(sharding_by(operand, plan.assignment));
    for (const Dims& result : plan.factors.results) split.results.push_back(sharding_by(result, plan.assignment));
    for (auto [axis, factor] : llvm::enumerate(plan.assignment)) {
      split.partial.at(axis) = factor != kWhole && plan.factors.is_summed(factor);
      if (factor != kWhole && factor == plan.factors.ring) split.ring_axis = axis;
    }
    for (auto [result, sharding] : llvm::zip_equal(op->getResults(), split.results)) splits_.values[result] = sharding;
    splits_.ops[op] = std::move(split);
  }

  // Where operands disagree, a split that needs no sum wins, and then the earlier operand's.
  void follow_operands(Operation* op, bool splits_weights) {
    Plan& plan = plans_[op];
    for (const int axis : {0, 1}) {
      for (const bool summed : {false, true}) {
        for (auto [operand, factors] : llvm::zip_equal(op->getOperands(), plan.factors.operands)) {
          const int dim = splits_.values.at(operand).at(axis);
          if (dim >= 0 && plan.factors.is_summed(factors[dim]) == summed) try_split(op, plan, axis, factors[dim]);
        }
      }
    }
    if (splits_weights) try_split(op, plan, 1, plan.factors.heads);
    const bool splits_own = splits_weights && applies_weights(op) && !is_small_and_only_sliced(op);
    for (const int64_t factor : splits_own ? plan.factors.operands[1] : Dims()) {
      if (!llvm::is_contained(plan.factors.operands[0], factor))
        splits_.weights_split += try_split(op, plan, 1, factor);
    }
    record(op, plan);
  }

  // The dimension that every user wants split along the axis, or -1.
  [[nodiscard]] int wanted(Value value, int axis) const {
    std::optional<int> dim;
    for (mlir::OpOperand& use : value.getUses()) {
      const std::optional<Sharding> need = splits_.ops.at(use.getOwner()).operands[use.getOperandNumber()];
      if (need) dim = dim.value_or(need->at(axis)) == need->at(axis) ? need->at(axis) : -1;
    }
    return dim.value_or(-1);
  }

  void follow_users(Operation* op) {
    Plan& plan = plans_[op];
    if (op->getNumResults() != 1) return;
    const Value result = op->getResult(0);
    const Sharding asked = {wanted(result, 0), wanted(result, 1)};
    for (const int axis : {0, 1}) {
      const int64_t factor = asked.at(axis) < 0 ? kWhole : plan.factors.results[0][asked.at(axis)];
      if (factor != plan.factors.ring) try_split(op, plan, axis, factor);
    }
    record(op, plan);
    // Such a sum is scattered as it is made.
    for (const int axis : {0, 1}) {
      Sharding& sharding = splits_.values[result];
      if (splits_.ops[op].partial.at(axis) && sharding.at(1 - axis) != asked.at(axis))
        sharding.at(axis) = asked.at(axis);
    }
  }

  FuncOp function_;
  MeshShape mesh_;
  llvm::DenseMap<Operation*, Plan> plans_;
  Splits splits_;
};

}  // namespace

Splits propagate(FuncOp function, bool splits_weights) { return Propagation(function).run(splits_weights); }

}  // namespace tensim::compiler::spmd
