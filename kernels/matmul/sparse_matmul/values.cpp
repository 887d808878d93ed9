// The values of a sparse matmul: zeros, but for the products that the mask picks.

#include "kernels/matmul/sparse_matmul/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {
namespace {

Matrix nth_matrix(const Values& operand, int64_t index) {
  return {operand.words() + index * operand.dim(-2) * operand.dim(-1), operand.dim(-2), operand.dim(-1),
          operand.dim(-1)};
}

// A matrix of the result, and those of A and B that it is the product of.
struct Picked {
  int64_t entry;
  int64_t a;
  int64_t b;
};

std::vector<Picked> listed_products(const SparseMatmul& params, const Evaluation& call) {
  const Values& indices = call.input(SparseMatmul::Indices);
  const int64_t groups = call.op.input(SparseMatmul::Sparsity).dim(-1);
  std::vector<Picked> picked;
  for (int64_t entry = 0; entry < sparse_entries(call.op); ++entry) {
    const auto group = static_cast<int64_t>(indices.number(entry % indices.size()));
    if (group >= groups) throw Error("an index is {}, and there are {} groups", group, groups);
    picked.push_back({entry, params.a_is_sparse ? entry : entry / indices.size(), group});
  }
  return picked;
}

std::vector<Picked> masked_products(const SparseMatmul& params, const Evaluation& call) {
  const Values& sparsity = call.input(SparseMatmul::Sparsity);
  // TTNN lets any format pass, but reads the entries as words of 16 bits.
  if (element_size(call.op.input(SparseMatmul::Sparsity).dtype) != Bytes(2))
    throw Error("the sparsity tensor must be bfloat16 or uint16, or a device would pick other products");
  const int64_t groups = sparsity.dim(-1);
  std::vector<Picked> picked;
  for (int64_t entry = 0; entry < sparsity.size(); ++entry) {
    if (sparsity.number(entry) != 0)
      picked.push_back({entry, params.a_is_sparse ? entry : entry / groups, entry % groups});
  }
  if (params.nnz && *params.nnz != std::ssize(picked)) {
    throw Error("nnz is {}, but {} of the sparsity tensor's entries are not zero, and a device would hang", *params.nnz,
                picked.size());
  }
  return picked;
}

}  // namespace

Values compute(const SparseMatmul& params, const Evaluation& call) {
  const std::vector<Picked> picked =
      call.op.has(SparseMatmul::Indices) ? listed_products(params, call) : masked_products(params, call);
  const Values a = as_floats(call.input(SparseMatmul::A));
  const Values b = as_floats(call.input(SparseMatmul::B));
  Multiplier multiplier = call.multiplier();
  if (call.op.compute.packer_l1_acc) multiplier.spill_every = sparse_block_depth(params, call.op) * kTileSide;
  Values result = filled(call.output_shape(), DataType::Float32, 0);
  const int64_t height = a.dim(-2);
  const int64_t width = b.dim(-1);
  const int64_t down = ceil_div(height, kProductBlock);
  const int64_t across = ceil_div(width, kProductBlock);
  parallel_for(std::ssize(picked) * down * across, [&](int64_t task) {
    const auto [entry, of_a, of_b] = picked[task / across / down];
    const int64_t row = task / across % down * kProductBlock;
    const int64_t column = task % across * kProductBlock;
    const Matrix left = nth_matrix(a, of_a);
    const Matrix right = nth_matrix(b, of_b);
    multiply(left.block(row, kProductBlock, 0, left.columns), right.block(0, right.rows, column, kProductBlock),
             result.words() + (entry * height + row) * width + column, width, multiplier);
  });
  return result;
}

}  // namespace tensim::kernels
