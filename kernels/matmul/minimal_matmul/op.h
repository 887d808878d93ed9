// minimal_matmul, a product that always takes the whole grid.
#pragma once

#include "kernels/core/activation.h"
#include "kernels/core/op.h"
#include "kernels/matmul/config.h"

namespace tensim::kernels {

// The operands are those of Matmul, with B unbatched. Sizes are in tiles.
struct MinimalMatmul {
  TENSIM_OP_WITH_OPERANDS(A, B, Bias);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Fixed,
                                  .fidelity = UsualFidelity::HiFi4,
                                  .least_time = LeastTime::Own};

  int64_t block_m = 8;
  int64_t block_k = 8;
  int64_t block_n = 8;
  int64_t subblock_h = 2;
  int64_t subblock_w = 2;
  std::optional<GridSize> grid;
  std::optional<Activation> activation;
  // As TTNN chooses without a config.
  void widen_subblock(const TensorSpec& output, bool fp32_dest_acc) {
    if (!fp32_dest_acc) (output.padded_width() >= output.rows() ? subblock_w : subblock_h) = 4;
  }

  bool operator==(const MinimalMatmul&) const = default;
};
BOOST_DESCRIBE_STRUCT(MinimalMatmul, (), (block_m, block_k, block_n, subblock_h, subblock_w, grid, activation))

// What a matmul of the variant Minimal calls.
inline MinimalMatmul minimal_matmul_of(const MatmulConfig& config, const std::optional<Activation>& activation) {
  return {config.out_block_h,    config.in0_block_w, config.out_block_w, config.out_subblock_h,
          config.out_subblock_w, config.grid,        activation};
}

}  // namespace tensim::kernels
