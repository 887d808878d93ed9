#include "kernels/matmul/problem.h"

namespace tensim::kernels {
namespace {

const TensorSpec& factor(const OpTensors& op, MatmulOperand name) {
  if (!op.has(name)) throw Error("a matmul needs two inputs");
  return op.input(name);
}

}  // namespace

MatmulProblem::MatmulProblem(const OpTensors& op, bool transpose_a, bool transpose_b)
    : MatmulProblem(factor(op, MatmulOperand::A), factor(op, MatmulOperand::B), transpose_a, transpose_b) {
  has_bias = op.has(MatmulOperand::Bias);
}

MatmulProblem::MatmulProblem(const TensorSpec& a, const TensorSpec& b, bool transpose_a, bool transpose_b)
    : transpose_a(transpose_a), transpose_b(transpose_b) {
  if (!a.tiled() || !b.tiled()) throw Error("a matmul's inputs must be tiled");
  m = transpose_a ? a.width_tiles() : a.height_tiles();
  k = transpose_a ? a.height_tiles() : a.width_tiles();
  n = transpose_b ? b.height_tiles() : b.width_tiles();
  k_padding = round_up(a.dim(transpose_a ? -2 : -1), kTileSide) - a.dim(transpose_a ? -2 : -1);
  a_batched = a.batches() > 1;
  b_batched = b.batches() > 1;
  batches = std::max(a.batches(), b.batches());
  const bool batches_match = !a_batched || !b_batched || a.batches() == b.batches();
  if (k != (transpose_b ? b.width_tiles() : b.height_tiles()) || !batches_match) {
    throw Error("cannot multiply {} by {}", to_string(a.shape), to_string(b.shape));
  }
}

MatmulProblem MatmulProblem::with_fused_batch() const {
  if (b_batched || transpose_a) return *this;
  MatmulProblem fused = *this;
  fused.m *= std::exchange(fused.batches, 1);
  fused.a_batched = false;
  return fused;
}

}  // namespace tensim::kernels
