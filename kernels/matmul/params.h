// Parameters and program configs of the matrix multiplications.
#pragma once

#include "kernels/eltwise/params.h"

namespace tensim::kernels {

// TTNN's Matmul...ProgramConfig classes. The 1D ones are named for the operand that is multicast.
BOOST_DEFINE_FIXED_ENUM_CLASS(MatmulVariant, uint8_t, MultiCore, Reuse, Multicast2d, MulticastIn0, MulticastIn1,
                              DramSharded)

// Sizes are in tiles. DramSharded needs only in0_block_w, per_core_m and per_core_n; MultiCore needs none.
struct MatmulConfig {
  MatmulVariant variant = MatmulVariant::Multicast2d;
  GridSize grid;
  int64_t in0_block_w = 1;
  int64_t per_core_m = 1;
  int64_t per_core_n = 1;
  int64_t out_block_h = 1;
  int64_t out_block_w = 1;
  int64_t out_subblock_h = 1;
  int64_t out_subblock_w = 1;
  bool transpose_mcast = false;
  bool fuse_batch = false;
  bool operator==(const MatmulConfig&) const = default;
};
BOOST_DESCRIBE_STRUCT(MatmulConfig, (),
                      (variant, grid, in0_block_w, per_core_m, per_core_n, out_block_h, out_block_w, out_subblock_h,
                       out_subblock_w, transpose_mcast, fuse_batch))

// Inputs: a [..., M, K], b [..., K, N], and optionally a bias [N]. The batches match, or one operand has a single one.
struct Matmul {
  std::optional<MatmulConfig> config;  // Unset: TTNN's default.
  std::optional<GridSize> core_grid;   // The caller's core_grid, which changes that default.
  std::optional<Activation> activation;
  bool transpose_a = false;
  bool transpose_b = false;
  bool operator==(const Matmul&) const = default;
};
BOOST_DESCRIBE_STRUCT(Matmul, (), (config, core_grid, activation, transpose_a, transpose_b))

// Inputs as for Matmul, with b unbatched. Sizes are in tiles.
struct MinimalMatmul {
  int64_t block_m = 8;
  int64_t block_k = 8;
  int64_t block_n = 8;
  int64_t subblock_h = 2;
  int64_t subblock_w = 2;
  std::optional<GridSize> grid;
  std::optional<Activation> activation;
  bool operator==(const MinimalMatmul&) const = default;
};
BOOST_DESCRIBE_STRUCT(MinimalMatmul, (), (block_m, block_k, block_n, subblock_h, subblock_w, grid, activation))

}  // namespace tensim::kernels
