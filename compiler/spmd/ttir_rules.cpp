#include "compiler/spmd/ttir_rules.h"

namespace tensim::compiler::spmd {

void split_dot_general(ttir::DotGeneralOp op, Rule& rule) {
  const std::array batch = {op.getBatchDimsLhs(), op.getBatchDimsRhs()};
  const std::array summed = {op.getContractDimsLhs(), op.getContractDimsRhs()};
  int64_t next = std::ssize(batch[0]);
  for (int64_t dim = 0; dim < rank_of(op); ++dim) rule.give_results(dim);
  for (const unsigned side : {0, 1}) {
    Dims& own = rule.factors.operands[side];
    for (auto [place, dim] : llvm::enumerate(batch.at(side))) own[dim] = static_cast<int64_t>(place);
    for (auto [place, dim] : llvm::enumerate(summed.at(side))) own[dim] = rank_of(op) + static_cast<int64_t>(place);
    for (const int64_t dim : other_axes(std::ssize(own), join({batch.at(side), summed.at(side)}))) own[dim] = next++;
  }
}

void split_gather(ttir::GatherOp op, Rule& rule) {
  const IndexedSlices slices = *describe_slices(op);
  const Dims in_indices = other_axes(rank_of(op.getIndices()), slices.index_vector_dim);
  for (auto [place, dim] : llvm::enumerate(other_axes(rank_of(op), slices.offset_dims))) {
    rule.give_results(dim);
    rule.follow(1, in_indices[place], dim);
    for (auto [batching, followed] : llvm::zip_equal(slices.batching, slices.batching_dims)) {
      if (std::cmp_equal(followed, place)) rule.follow(0, batching, dim);
    }
  }
}

void split_transpose(ttir::TransposeOp op, Rule& rule) {
  Dims order = other_axes(rank_of(op));
  std::swap(order[axis(op.getDim0(), rank_of(op))], order[axis(op.getDim1(), rank_of(op))]);
  rule.permute(order);
}

}  // namespace tensim::compiler::spmd
