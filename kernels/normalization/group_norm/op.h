// Normalizes each group of an image's channels.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The input is [N, 1, H*W, C]. Any inputs after the bias are TTNN's channel masks: the mask, then the negative one.
struct GroupNorm {
  TENSIM_OP_WITH_OPERANDS(Input, Weight, Bias);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Interleaved,
                                  .fidelity = UsualFidelity::HiFi4,
                                  .has_weights = true,
                                  .computes_in_float32 = true};

  int64_t groups = 1;
  double epsilon = 0;
  std::optional<GridSize> grid;  // For an interleaved input.
  int64_t out_blocks = 0;        // Pieces in which a core takes its rows of an interleaved input. 0: as few as fit.
  bool welford = false;  // use_welford, for an interleaved input: the SFPU finds the statistics of all groups at once.
  static constexpr std::tuple kValuesOnly{&GroupNorm::epsilon};

  bool operator==(const GroupNorm&) const = default;
};
BOOST_DESCRIBE_STRUCT(GroupNorm, (), (groups, epsilon, grid, out_blocks, welford))

Shape group_norm_shape(const std::vector<ShapeRef>& operands, int64_t groups, int64_t channel_dim);

}  // namespace tensim::kernels
