// TTNN's program configs of a matmul.
#pragma once

#include "kernels/core/tensor_spec.h"

namespace tensim::kernels {

// TTNN's Matmul...ProgramConfig classes. The 1D ones are named for the operand that is multicast.
// Minimal is the function minimal_matmul, whose blocks are in0_block_w, out_block_h and out_block_w.
BOOST_DEFINE_FIXED_ENUM_CLASS(MatmulVariant, uint8_t, MultiCore, Reuse, Multicast2d, MulticastIn0, MulticastIn1,
                              DramSharded, Minimal)

// As reports and an overrides file spell it.
std::string variant_name(MatmulVariant variant);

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

}  // namespace tensim::kernels
