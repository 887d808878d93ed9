// The product of two matrices, or of two batches of them.
#pragma once

#include "kernels/core/activation.h"
#include "kernels/core/op.h"
#include "kernels/matmul/config.h"
#include "sim/board/board.h"

namespace tensim::kernels {

// A is [..., M, K], B [..., K, N] and the bias [N]. The batches match, or one operand has a single one.
struct Matmul {
  TENSIM_OP_WITH_OPERANDS(A, B, Bias);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::Some,
                                  .placement = Placement::Own,
                                  .fidelity = UsualFidelity::ByFormats,
                                  .least_time = LeastTime::Own,
                                  .has_program_config = true,
                                  .has_weights = true,
                                  .is_product = true,
                                  .accumulates_in_l1 = true};

  std::optional<MatmulConfig> config;  // Unset: TTNN's default.
  std::optional<GridSize> core_grid;   // The caller's core_grid, which changes that default.
  std::optional<Activation> activation;
  bool transpose_a = false;
  bool transpose_b = false;

  // Only rows of a device profile have these.
  bool gather_in0 = false;       // With MulticastIn0: the shards of A go round a ring of their cores instead.
  bool prefetched = false;       // With gather_in0: another op brings B into each core's L1.
  int64_t workers_per_bank = 1;  // With DramSharded.
  // The op of 2025, whose rows are named plain Matmul. It clears A's padding in a loop and runs its activation on the
  // math thread, and its default configs differ.
  bool legacy = false;

  bool operator==(const Matmul&) const = default;
};
BOOST_DESCRIBE_STRUCT(Matmul, (),
                      (config, core_grid, activation, transpose_a, transpose_b, gather_in0, prefetched,
                       workers_per_bank, legacy))

// By NumPy's rule, under which a vector counts as a row of A or a column of B.
Shape product_shape(ShapeRef first, ShapeRef second, bool transpose_a, bool transpose_b);
Shape shape_with_bias(ShapeRef product, ShapeRef bias);

// The program config that TTNN picks when its caller gives none.
MatmulConfig default_matmul_config(const Matmul& params, const OpTensors& op, const sim::Board& board);

}  // namespace tensim::kernels
