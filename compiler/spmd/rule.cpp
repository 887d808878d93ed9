#include "compiler/spmd/rule.h"

namespace tensim::compiler::spmd {

Rule::Rule(Operation* op) : op_(op), result_(shape_of(op->getResult(0))), rank_(std::ssize(result_)) {
  for (const Value operand : op->getOperands()) factors.operands.emplace_back(rank_of(operand), kWhole);
  for (const Value result : op->getResults()) factors.results.emplace_back(rank_of(result), kWhole);
}

void Rule::aligned(DimsRef whole_dims, bool broadcasts, unsigned operands) {
  const unsigned count = std::min(operands, op_->getNumOperands());
  for (int64_t dim = 0; dim < rank_; ++dim) {
    const auto fits = [&](Value operand) {
      const int64_t size = with_rank(shape_of(operand), rank_).end()[dim - rank_];
      return size == result_[dim] || (broadcasts && size == 1);
    };
    if (llvm::any_of(whole_dims, [&](int64_t whole) { return axis(whole, rank_) == dim; }) ||
        !llvm::all_of(op_->getOperands().take_front(count), fits))
      continue;
    give_results(dim);
    for (unsigned place = 0; place < count; ++place) follow(place, from_end(place, dim), dim);
  }
}

void Rule::by_batch(int64_t from, int64_t to) {
  if (shape_of(op_->getOperand(0))[from] != result_[to]) return;
  give_results(to);
  follow(0, from, to);
}

void Rule::permute(DimsRef order) {
  for (auto [dim, source] : llvm::enumerate(order)) by_batch(axis(source, rank_), static_cast<int64_t>(dim));
}

void Rule::reshape() {
  const DimsRef input = shape_of(op_->getOperand(0));
  for (int64_t from = 0; from < std::ssize(input); ++from) {
    for (int64_t to = 0; to < rank_; ++to) {
      if (input[from] == 1 || result_[to] == 1 || volume(input.take_front(from)) != volume(result_.take_front(to)))
        continue;
      give_results(to);
      factors.operands[0][from] = to;
    }
  }
}

void Rule::reduce(std::optional<DimsRef> dims, bool keeps_dims, bool sums) {
  const int64_t input_rank = rank_of(op_->getOperand(0));
  const Dims reduced = reduced_axes(dims, input_rank);
  for (auto [place, dim] : llvm::enumerate(other_axes(input_rank, reduced)))
    by_batch(dim, keeps_dims ? dim : static_cast<int64_t>(place));
  for (const int64_t dim : sums ? reduced : Dims()) factors.operands[0][dim] = rank_ + dim;
}

void Rule::matmul(bool transpose_a, bool transpose_b) {
  const int64_t a = rank_of(op_->getOperand(0));
  const int64_t b = rank_of(op_->getOperand(1));
  if (std::min(a, b) < 2) return;
  for (int64_t dim = 0; dim < rank_; ++dim) {
    give_results(dim);
    for (unsigned place = dim < rank_ - 2 ? 0 : 2; place < op_->getNumOperands(); ++place)
      follow(place, from_end(place, dim), dim);
  }
  follow(0, a - (transpose_a ? 1 : 2), rank_ - 2);
  follow(1, b - (transpose_b ? 2 : 1), rank_ - 1);
  factors.operands[0][a - (transpose_a ? 2 : 1)] = factors.operands[1][b - (transpose_b ? 1 : 2)] = rank_;
}

void Rule::give_results(int64_t dim) {
  for (Dims& result : factors.results) result[dim] = dim;
}

void Rule::follow(unsigned place, int64_t dim, int64_t factor) {
  const DimsRef shape = shape_of(op_->getOperand(place));
  if (dim >= 0 && dim < std::ssize(shape) && shape[dim] == result_[factor]) factors.operands[place][dim] = factor;
}

int64_t Rule::from_end(unsigned place, int64_t dim) const { return dim - rank_ + rank_of(op_->getOperand(place)); }

Dims changed(DimsRef list, int64_t plain, size_t each) {
  Dims dims;
  for (auto [place, value] : llvm::enumerate(list)) {
    if (value != plain) dims.push_back(static_cast<int64_t>(place / each));
  }
  return dims;
}

Factors factors_of(Operation* op) {
  Rule rule(op);
  if (isa<ElementwiseOp>(op)) {
    rule.aligned({}, true);
  } else if (auto row = dyn_cast<TtirOp>(op)) {
    row.split(rule);
  }
  return std::move(rule.factors);
}

}  // namespace tensim::compiler::spmd
