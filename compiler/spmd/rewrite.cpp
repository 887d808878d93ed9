#include "compiler/spmd/rewrite.h"

#include <bit>

#include "compiler/passes/rewriting.h"

namespace tensim::compiler::spmd {
namespace {

class Rewriter {
 public:
  Rewriter(FuncOp function, Splits splits)
      : function_(function), mesh_(mesh_of(function)), splits_(std::move(splits)), builder_(function.getContext()) {}

  void run() {
    for (BlockArgument argument : function_.getArguments()) {
      const Sharding sharding = splits_.values.at(argument);
      argument.setType(local_type(argument, sharding));
      function_.setArgAttr(argument.getArgNumber(), kSharding, sharding_attribute(function_.getContext(), sharding));
    }
    const auto ops = llvm::to_vector(llvm::make_pointer_range(function_.front()));
    for (Operation* op : ops) {
      const OpSplit& split = splits_.ops.at(op);
      builder_.setInsertionPoint(op);
      GraphBuilder graph(builder_, op->getLoc());
      for (auto [use, need] : llvm::zip_equal(op->getOpOperands(), split.operands)) {
        if (need) use.set(as_needed(graph, use.get(), *need));
      }
      builder_.setInsertionPointAfter(op);
      if (op != ops.back()) localize(graph, op, split);
    }
    update_signature(function_);
    for (auto [index, result] : llvm::enumerate(ops.back()->getOperands()))
      function_.setResultAttr(index, kSharding, sharding_attribute(function_.getContext(), splits_.values.at(result)));
    for (Operation* op : llvm::reverse(replaced_)) op->erase();
  }

 private:
  [[nodiscard]] Type local_type(Value whole, Sharding sharding) const {
    return type_of(whole).clone(kernels::local_shape(shape_of(whole).vec(), mesh_, sharding));
  }

  // Along `axis`, the chips now split one dimension, and no longer another. -1 stands for none.
  [[nodiscard]] Type exchanged(Value value, int axis, int split, int joined) const {
    Dims shape(shape_of(value));
    if (joined >= 0) shape[joined] *= mesh_.size(axis);
    if (split >= 0) shape[split] /= mesh_.size(axis);
    return type_of(value).clone(shape);
  }

  // Where both axes split one dimension, axis 1 splits within the parts of axis 0. So it is undone first and done last.
  Value reshard(GraphBuilder& graph, Value value, Sharding from, Sharding to) const {
    const bool is_nested = from[0] != to[0] && from[1] >= 0 && (from[1] == from[0] || from[1] == to[0]);
    for (const int axis : {1, 0}) {
      const int dim = from.at(axis);
      if (dim < 0 || (dim == to.at(axis) && (axis != 1 || !is_nested))) continue;
      const int next = to.at(axis);
      if (next >= 0 && next != dim && next != from.at(1 - axis) && next != to.at(1 - axis)) {
        value = graph.make<ttir::AllToAllOp>(exchanged(value, axis, next, dim), value, next, dim, axis);
        from.at(axis) = next;
      } else {
        value = graph.make<ttir::AllGatherOp>(exchanged(value, axis, -1, dim), value, dim, axis);
        from.at(axis) = -1;
      }
    }
    for (const int axis : {0, 1}) {
      if (from.at(axis) != to.at(axis))
        value = graph.make<ttir::MeshPartitionOp>(exchanged(value, axis, to.at(axis), -1), value, to.at(axis), axis);
    }
    return value;
  }

  Value as_needed(GraphBuilder& graph, Value value, Sharding need) {
    Value& copy = copies_[{value, {need[0], need[1]}}];
    if (!copy) copy = reshard(graph, value, splits_.values.at(value), need);
    splits_.values[copy] = need;
    return copy;
  }

  // The op's partial sums, added up. A bias is added once, after that.
  Value summed(GraphBuilder& graph, Operation* op, const OpSplit& split, Sharding wanted) {
    Value sum = op->getResult(0);
    auto linear = dyn_cast<ttir::LinearOp>(op);
    const Value bias = linear ? linear.getBias() : nullptr;
    if (bias) linear.getBiasMutable().clear();
    Sharding now = split.results[0];
    int chips = 1;
    for (const int axis : {0, 1}) {
      if (!split.partial.at(axis)) continue;
      chips *= mesh_.size(axis);
      const int dim = bias ? -1 : wanted.at(axis);
      sum = dim < 0
                ? graph.make<ttir::AllReduceOp>(sum.getType(), sum, axis).getResult()
                : graph.make<ttir::ReduceScatterOp>(exchanged(sum, axis, dim, -1), sum, axis, "sum", dim).getResult();
      now.at(axis) = dim;
    }
    if (bias) sum = graph.binary<ttir::AddOp>(sum, bias);
    if (isa<ttir::MeanOp>(op)) sum = graph.binary<ttir::MultiplyOp>(sum, graph.scalar(sum, 1.0 / chips));
    return reshard(graph, sum, now, wanted);
  }

  // Each chip finds the largest of its own columns, and only those are gathered. Of equals, the first chip's wins.
  Value largest_of_chips(GraphBuilder& graph, ttir::ArgMaxOp op, int axis) const {
    const Value own = op.getInput();
    const int64_t last = rank_of(own) - 1;
    const Dims one = join({shape_of(own).drop_back(), 1});
    const auto dims = graph.builder().getDenseI64ArrayAttr(last);
    const Type i32 = graph.builder().getI32Type();
    const auto index_in = [&](Value values) -> Value {
      return graph.make<ttir::ArgMaxOp>(RankedTensorType::get(one, i32), values, dims, true);
    };
    // A tile of each chip's, since narrower parts take a longer way.
    const auto gathered = [&](Value column) -> Value {
      const Value tile = graph.broadcast(column, join({shape_of(own).drop_back(), kernels::kTileSide}));
      return graph.make<ttir::AllGatherOp>(exchanged(tile, axis, -1, static_cast<int>(last)), tile, last, axis);
    };
    const Value winner = index_in(gathered(graph.make<ttir::MaxOp>(type_of(own).clone(one), own, dims, true)));
    const Value within = graph.make<ttir::GatherDimOp>(winner.getType(), gathered(index_in(own)), winner, last);
    const Value chip =
        graph.binary<ttir::ShiftRightOp>(winner, graph.scalar(winner, std::countr_zero(uint64_t{kernels::kTileSide})));
    const Value before =
        graph.binary<ttir::MultiplyOp>(chip, graph.scalar(chip, static_cast<double>(shape_of(own).back())));
    return graph.reshape(graph.typecast(graph.binary<ttir::AddOp>(before, within), element_of(op)), shape_of(op));
  }

  void localize(GraphBuilder& graph, Operation* op, const OpSplit& split) {
    for (auto [result, sharding] : llvm::zip_equal(op->getResults(), split.results))
      result.setType(local_type(result, sharding));
    const Value result = op->getResult(0);
    const Sharding wanted = splits_.values.at(result);
    const auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
    Value made = result;
    if (isa<ttir::ShardingConstraintOp, ttir::ToLocalOp, ttir::ToGlobalOp>(op)) {
      // A value of its own, since its operand keeps another sharding. It is erased with the other idle reshapes.
      made = graph.make<ttir::ReshapeOp>(result.getType(), op->getOperand(0));
      replaced_.push_back(op);
    } else if (split.ring_axis) {
      auto attention = cast<ttir::SdpaOp>(op);
      made = graph.make<ttir::RingAttentionOp>(result.getType(), attention.getQuery(), attention.getKey(),
                                               attention.getValue(), builder_.getI64IntegerAttr(*split.ring_axis),
                                               builder_.getBoolAttr(attention.getIsCausal()), attention.getScaleAttr());
      replaced_.push_back(op);
    } else if (auto largest = dyn_cast<ttir::ArgMaxOp>(op); largest && (split.partial[0] || split.partial[1])) {
      made = reshard(graph, largest_of_chips(graph, largest, split.partial[1] ? 1 : 0), split.results[0], wanted);
      replaced_.push_back(op);
    } else if (split.partial[0] || split.partial[1]) {
      made = summed(graph, op, split, wanted);
    }
    for (mlir::OpOperand* use : uses) use->set(made);
    splits_.values[made] = wanted;
  }

  FuncOp function_;
  MeshShape mesh_;
  Splits splits_;
  mlir::OpBuilder builder_;
  llvm::DenseMap<std::pair<Value, std::pair<int, int>>, Value> copies_;
  SmallVector<Operation*> replaced_;
};

}  // namespace

void rewrite(FuncOp function, Splits splits) { Rewriter(function, std::move(splits)).run(); }

}  // namespace tensim::compiler::spmd
