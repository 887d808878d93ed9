#include "compiler/passes/rearrangement.h"

namespace tensim::compiler {

Rearrangement::Rearrangement(Operation* seed) : rank_(rank_of(seed->getResult(0))) {
  if (auto permute = dyn_cast<ttir::PermuteOp>(seed)) {
    permutation_ = Dims(permute.getPermutation());
  } else {
    reshape_.emplace(shape_of(seed->getResult(0)), shape_of(seed->getOperand(0)));
  }
}

std::optional<Dims> Rearrangement::map_shape(DimsRef shape) const {
  return reshape_ ? reshape_->map_shape(shape) : pick(with_rank(shape, rank_), inverse(permutation_));
}

std::optional<int64_t> Rearrangement::map_axis(int64_t dim) const {
  return reshape_ ? reshape_->map_axis(dim) : permutation_[dim];
}

bool Rearrangement::passes_through(Operation* op) const {
  if (!llvm::isa_and_present<ElementwiseOp, ttir::ConcatOp, ttir::SliceOp, ttir::PadOp>(op)) return false;
  const DimsRef result = shape_of(op->getResult(0));
  const auto maps = [&](Value value) { return map_shape(shape_of(value)).has_value(); };
  if (std::ssize(result) != rank_ || !maps(op->getResult(0)) || !llvm::all_of(op->getOperands(), maps)) return false;
  if (isa<ElementwiseOp>(op)) return true;
  if (auto concat = dyn_cast<ttir::ConcatOp>(op)) return map_axis(axis(concat.getDim(), rank_)).has_value();
  return llvm::all_of(other_axes(rank_), [&](int64_t dim) {
    return result[dim] == shape_of(op->getOperand(0))[dim] || map_axis(dim).has_value();
  });
}

Value Rearrangement::rebuild(GraphBuilder& graph, Operation* op, ValueRange operands) const {
  const Dims shape = shape_for(op->getResult(0));
  if (auto concat = dyn_cast<ttir::ConcatOp>(op))
    return graph.concat(operands, *map_axis(axis(concat.getDim(), rank_)));
  if (auto slice = dyn_cast<ttir::SliceOp>(op)) {
    SmallVector<Range> ranges;
    for (const int64_t size : shape) ranges.push_back({0, size});
    for (const int64_t dim : other_axes(rank_)) {
      if (const auto to = map_axis(dim)) ranges[*to] = {slice.getBegins()[dim], shape[*to], slice.getStep()[dim]};
    }
    return graph.slice(operands[0], ranges);
  }
  if (auto pad = dyn_cast<ttir::PadOp>(op)) {
    Dims padding(2 * shape.size(), 0);
    for (const int64_t dim : other_axes(rank_)) {
      if (const auto to = map_axis(dim)) llvm::copy(pad.getPadding().slice(2 * dim, 2), &padding[2 * *to]);
    }
    return graph.make<ttir::PadOp>(pad.getType().clone(shape), operands[0], padding, pad.getValue());
  }
  return graph.remake(op, operands, shape);
}

Value Rearrangement::apply(GraphBuilder& graph, Value value) const {
  if (reshape_) return graph.reshape(value, shape_for(value));
  return graph.permute(graph.reshape(value, with_rank(shape_of(value), rank_)), inverse(permutation_));
}

Value Rearrangement::undo(GraphBuilder& graph, Value rearranged, DimsRef shape) const {
  return reshape_ ? graph.reshape(rearranged, shape) : graph.permute(rearranged, permutation_);
}

bool Rearrangement::merges_with(Operation* op) const {
  if (reshape_) return llvm::isa_and_present<ttir::ReshapeOp>(op);
  return llvm::isa_and_present<ttir::PermuteOp>(op) && rank_of(op->getResult(0)) == rank_;
}

bool Rearrangement::cancels_producer(Operation* op) const {
  if (reshape_) return is_view(shape_of(op->getOperand(0)), shape_for(op->getResult(0)));
  return cast<ttir::PermuteOp>(op).getPermutation() == DimsRef(permutation_);
}

bool Rearrangement::cancels_user(Operation* op) const {
  if (reshape_) return is_view(shape_for(op->getOperand(0)), shape_of(op->getResult(0)));
  return inverse(cast<ttir::PermuteOp>(op).getPermutation()) == permutation_;
}

}  // namespace tensim::compiler
