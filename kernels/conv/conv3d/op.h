// Convolution over time, height and width.
#pragma once

#include "kernels/conv/window.h"

namespace tensim::kernels {

// The volume is row-major [N, T, H, W, C]. The weights are a matrix with a column for each output channel, whose rows
// go through the blocks of input channels, the taps, and a block's channels. The bias is one row.
struct Conv3d {
  TENSIM_OP_WITH_OPERANDS(Volume, Weight, Bias);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Fixed,
                                  .fidelity = UsualFidelity::HiFi2,
                                  .has_weights = true};

  std::vector<WindowAxis> axes;
  Shape block = {1, 1, 1};       // The output points that are multiplied together.
  int64_t in_block = kTileSide;  // In channels.
  int64_t out_block = kTileSide;
  std::optional<GridSize> grid;
  bool replicates = false;  // The padding repeats the edge, and is not zeros.

  [[nodiscard]] int64_t taps() const { return axes.at(0).kernel * axes.at(1).kernel * axes.at(2).kernel; }
  // The input point under a tap of an output point's window. Unset in a padding of zeros.
  [[nodiscard]] std::optional<int64_t> point_under(int64_t batch, std::array<int64_t, 3> output,
                                                   std::array<int64_t, 3> tap) const;
  bool operator==(const Conv3d&) const = default;
};
BOOST_DESCRIBE_STRUCT(Conv3d, (), (axes, block, in_block, out_block, grid, replicates))

}  // namespace tensim::kernels
