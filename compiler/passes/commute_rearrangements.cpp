// Cancels permutes and reshapes that only elementwise ops, slices, pads and concats keep apart.
//
// From the result of each, it grows the connected region of such ops, and asks what would change if the region worked
// on the arrangement before it. Pushing one op at a time would stall at every residual connection.
#include <llvm/ADT/SetVector.h>
#include <mlir/IR/IRMapping.h>

#include "compiler/passes/constants.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rearrangement.h"

namespace tensim::compiler {
namespace {

using ValueSet = llvm::DenseSet<Value>;

struct Region {
  llvm::SetVector<Operation*> ops;
  llvm::SetVector<Value> inputs;

  [[nodiscard]] bool holds(Operation* op) const { return ops.contains(op); }
};

// It does not spread through an operand that is broadcast or constant, which unrelated regions may share.
Region grow(Value start, const Rearrangement& change, const ValueSet& constants) {
  Region region;
  llvm::SetVector<Value> reached;
  reached.insert(start);
  for (size_t next = 0; next < reached.size(); ++next) {
    SmallVector<Operation*> neighbours(reached[next].getUsers());
    neighbours.push_back(reached[next].getDefiningOp());
    for (Operation* op : neighbours) {
      if (!change.passes_through(op) || !region.ops.insert(op)) continue;
      reached.insert(op->getResult(0));
      for (const Value operand : op->getOperands()) {
        const bool is_broadcast = isa<ElementwiseOp>(op) && shape_of(operand) != shape_of(op->getResult(0));
        if (!is_broadcast && !constants.contains(operand)) reached.insert(operand);
      }
    }
  }
  for (Operation* op : region.ops) {
    for (const Value operand : op->getOperands()) {
      if (!region.holds(operand.getDefiningOp())) region.inputs.insert(operand);
    }
  }
  return region;
}

// Counts padded elements read and written, before the change and after.
class Ledger {
 public:
  Ledger(const Region& region, const Rearrangement& change, bool reshapes, const ValueSet& constants)
      : region_(&region), change_(&change), reshapes_(reshapes) {
    for (const Value input : region.inputs) {
      if (!constants.contains(input)) count_input(input);
    }
    for (Operation* op : region.ops) {
      count_output(op->getResult(0));
      for (const Value value : llvm::concat<Value>(op->getOperands(), op->getResults())) {
        saved_within_ += static_cast<double>(tiled_volume(shape_of(value)) - tiled_volume(change.shape_for(value)));
      }
    }
  }

  // A reshape must go, since tidying the padding for its own sake is left to level 1. A permute may just move, which
  // can bring it to a chain that cancels.
  [[nodiscard]] bool pays() const {
    return ops_saved_ >= (reshapes_ ? 1 : 0) && saved_ >= 0 && saved_ + saved_within_ > 0;
  }

 private:
  // Launching an op takes about as long as moving this much.
  static constexpr int64_t kLaunch = 64 * kernels::kTileSide * kernels::kTileSide;

  // One op goes if `sign` is 1, and comes if it is -1.
  void count(int sign, DimsRef from, DimsRef to) {
    if (reshapes_ && is_view(from, to)) return;
    ops_saved_ += sign;
    saved_ += static_cast<double>(sign * (kLaunch + tiled_volume(from) + tiled_volume(to)));
  }

  void count_input(Value input) {
    Operation* producer = input.getDefiningOp();
    if (!change_->merges_with(producer)) {
      count(-1, shape_of(input), change_->shape_for(input));
      return;
    }
    const DimsRef source = shape_of(producer->getOperand(0));
    if (llvm::all_of(input.getUsers(), [&](Operation* user) { return region_->holds(user); })) {
      count(1, source, shape_of(input));
    }
    if (!change_->cancels_producer(producer)) count(-1, source, change_->shape_for(input));
  }

  void count_output(Value output) {
    bool needed_as_it_is = false;
    for (Operation* user : output.getUsers()) {
      if (!change_->merges_with(user)) {
        needed_as_it_is |= !region_->holds(user);
        continue;
      }
      count(1, shape_of(output), shape_of(user->getResult(0)));
      if (!change_->cancels_user(user)) count(-1, change_->shape_for(output), shape_of(user->getResult(0)));
    }
    if (needed_as_it_is) count(-1, change_->shape_for(output), shape_of(output));
  }

  const Region* region_;
  const Rearrangement* change_;
  bool reshapes_;
  int64_t ops_saved_ = 0;
  double saved_ = 0;
  double saved_within_ = 0;
};

// Leaves the old ops dead, and the inverse pairs at the edges for canonicalization.
void rearrange(const Region& region, const Rearrangement& change) {
  SmallVector<Operation*> in_order(region.ops.getArrayRef());
  llvm::sort(in_order, [](Operation* a, Operation* b) { return a->isBeforeInBlock(b); });
  mlir::IRMapping rearranged;
  for (Operation* op : in_order) {
    mlir::OpBuilder builder(op);
    GraphBuilder graph(builder, op->getLoc());
    SmallVector<Value> operands;
    for (const Value operand : op->getOperands()) {
      if (!rearranged.contains(operand)) rearranged.map(operand, change.apply(graph, operand));
      operands.push_back(rearranged.lookup(operand));
    }
    Value result = op->getResult(0);
    rearranged.map(result, change.rebuild(graph, op, operands));
    result.replaceUsesWithIf(change.undo(graph, rearranged.lookup(result), shape_of(result)),
                             [&](mlir::OpOperand& use) { return !region.holds(use.getOwner()); });
  }
}

// Tries each op of one kind. Regions that touch one already changed wait for the next sweep.
template <typename Op>
bool sweep(FuncOp function) {
  const ValueSet constants = constant_values(function);
  llvm::DenseSet<Operation*> changed;
  llvm::DenseSet<Operation*> tried;
  for (Op seed : llvm::to_vector(function.getOps<Op>())) {
    if (constants.contains(seed) || tried.contains(seed) || changed.contains(seed)) continue;
    const Rearrangement change(seed);
    const Region region = grow(seed, change, constants);
    SmallVector<Operation*> touched(region.ops.getArrayRef());
    for (const Value input : region.inputs) {
      Operation* producer = input.getDefiningOp();
      if (!change.merges_with(producer) || constants.contains(input)) continue;
      touched.push_back(producer);
      // It would lead to the same region and the same answer.
      if (change.cancels_producer(producer)) tried.insert(producer);
    }
    for (Operation* op : region.ops) {
      llvm::copy_if(op->getUsers(), std::back_inserter(touched),
                    [&](Operation* user) { return change.merges_with(user); });
    }
    if (llvm::any_of(touched, [&](Operation* op) { return changed.contains(op); }) ||
        !Ledger(region, change, std::is_same_v<Op, ttir::ReshapeOp>, constants).pays()) {
      continue;
    }
    rearrange(region, change);
    changed.insert_range(touched);
  }
  return !changed.empty();
}

}  // namespace

LogicalResult commute_rearrangements(FuncOp function, const Target& target) {
  // Each sweep lowers the cost, and real graphs settle within a few.
  constexpr int kMostSweeps = 16;
  for (int round = 0; round < kMostSweeps; ++round) {
    if (!sweep<ttir::PermuteOp>(function) && !sweep<ttir::ReshapeOp>(function)) break;
    if (failed(canonicalize(function, target))) return failure();
  }
  return success();
}

}  // namespace tensim::compiler
