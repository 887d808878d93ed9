// What an op's `split` fills in: which dimensions of its tensors follow which of its loops.
#pragma once

#include "compiler/spmd/factors.h"

namespace tensim::compiler::spmd {

// A factor is numbered by its dimension of the result. Those that are summed come after.
class Rule {
 public:
  explicit Rule(Operation* op);

  // Each operand's dimensions follow the result's, counted from the end, where they have its size.
  void aligned(DimsRef whole_dims = {}, bool broadcasts = false, unsigned operands = UINT_MAX);
  // Only this dimension of the first operand, and that one of the result.
  void by_batch(int64_t from = 0, int64_t to = 0);
  void permute(DimsRef order);
  // Two dimensions split the same way if as many elements lie before each.
  void reshape();
  void reduce(std::optional<DimsRef> dims, bool keeps_dims, bool sums);
  void matmul(bool transpose_a, bool transpose_b);

  void give_results(int64_t dim);
  // The operand's dimension that lines up with this one of the result.
  [[nodiscard]] int64_t from_end(unsigned place, int64_t dim) const;
  // Unless the operand lacks that dimension, or broadcasts along it.
  void follow(unsigned place, int64_t dim, int64_t factor);

  Factors factors;

 private:
  Operation* op_;
  DimsRef result_;
  int64_t rank_;
};

// The dimensions whose entry, of `each` in a list, is not `plain`.
Dims changed(DimsRef list, int64_t plain, size_t each = 1);

}  // namespace tensim::compiler::spmd
