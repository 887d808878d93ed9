// Products of matrices with groups of weights, of which a mask picks those to make: the experts of a mixture.
#pragma once

#include "kernels/core/activation.h"
#include "kernels/core/op.h"
#include "kernels/matmul/config.h"
#include "sim/board/board.h"

namespace tensim::kernels {

// A is [..., M, K] and B [..., K, N], with a matrix for each of E groups. The mask has an entry for each matrix of
// the result, in rows of E. Where that is zero, so is the matrix.
//
//   Sparse   A              Result
//   B        [..., M, K]    [A's batches, B's batches, M, N]: each matrix of A meets every group
//   A        [..., E, M, K] [A's batches, M, N]: each meets its own group
//   both     [1, E, M, K]   [B's batches, M, N]: the same, with one row of the mask
//
// Indices list the groups to take, in any order and perhaps twice. B then counts as having only those, and the mask is
// not read.
struct SparseMatmul {
  TENSIM_OP_WITH_OPERANDS(A, B, Sparsity, Indices);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::Some,
                                  .placement = Placement::Interleaved,
                                  .fidelity = UsualFidelity::ByFormats,
                                  .has_weights = true,
                                  .is_product = true,
                                  .accumulates_in_l1 = true};

  std::optional<MatmulConfig> config;  // Unset: tensim's choice, as TTNN has no default.
  bool a_is_sparse = false;
  bool b_is_sparse = true;
  // How many of the mask's entries are not zero. Without it, the cores are told of each entry as the op runs.
  std::optional<int64_t> nnz;
  // How many products to time without `nnz`. It does not spare the cores that telling. Unset: all of them.
  std::optional<int64_t> assumed_nnz;
  std::optional<Activation> activation;  // One that a config or a fusion asks for. It is refused.
  bool operator==(const SparseMatmul&) const = default;
};
BOOST_DESCRIBE_STRUCT(SparseMatmul, (), (config, a_is_sparse, b_is_sparse, nnz, assumed_nnz, activation))

// It also checks the shapes of the mask and the indices, and `nnz`.
Shape sparse_product_shape(const SparseMatmul& params, const std::vector<ShapeRef>& operands);
Shape sparse_product_shape(const SparseMatmul& params, const std::vector<TensorSpec>& operands);

// How many matrices the result has.
int64_t sparse_entries(const OpTensors& op);

// How many products are timed, of those.
int64_t timed_products(const SparseMatmul& params, const OpTensors& op);

// The op's own config, or else the one that tensim gives it. Throws an Error if the cores cannot be laid out so.
MatmulConfig sparse_matmul_config(const SparseMatmul& params, const OpTensors& op, const sim::Board& board);
// That config's in0_block_w, which is the same on every board.
int64_t sparse_block_depth(const SparseMatmul& params, const OpTensors& op);

}  // namespace tensim::kernels
