// A matmul's sizes in tiles, and its operands as matrices of tiles.
#pragma once

#include "kernels/core/streams.h"

namespace tensim::kernels {

// The operands that the family's shared kernels read. An op that runs them names its own first three likewise.
enum class MatmulOperand : uint8_t { A, B, Bias };

struct MatmulProblem {
  // Each throws if the operands do not match. The first has no bias.
  MatmulProblem(const TensorSpec& a, const TensorSpec& b, bool transpose_a, bool transpose_b);
  MatmulProblem(const OpTensors& op, bool transpose_a, bool transpose_b);

  int64_t batches = 1;
  int64_t m = 1;
  int64_t k = 1;
  int64_t n = 1;
  bool a_batched = false;
  bool b_batched = false;
  bool has_bias = false;
  bool transpose_a = false;
  bool transpose_b = false;
  int64_t k_padding = 0;  // Columns of a's last tile that lie beyond K.
  bool legacy = false;    // As Matmul's.

  // With one b for all batches, they can be stacked into M.
  [[nodiscard]] MatmulProblem with_fused_batch() const;

  [[nodiscard]] TileMatrix a(TensorPages& tensor, int64_t batch) const {
    return {&tensor, a_batched ? batch * m * k : 0, m, k, transpose_a};
  }
  [[nodiscard]] TileMatrix b(TensorPages& tensor, int64_t batch) const {
    return {&tensor, b_batched ? batch * k * n : 0, k, n, transpose_b};
  }
  [[nodiscard]] TileMatrix bias(TensorPages& tensor) const {
    return {&tensor, 0, 1, std::min(n, tensor.spec().pages())};
  }
  [[nodiscard]] TileMatrix out(TensorPages& tensor, int64_t batch) const { return {&tensor, batch * m * n, m, n}; }
};

}  // namespace tensim::kernels
