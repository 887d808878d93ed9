// Samples an image at given points, bilinearly.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The image is [N, H, W, C]. The grid is [..., 2K], or [..., 6K] if precomputed, with K points to a row.
struct GridSample {
  TENSIM_OP_WITH_OPERANDS(Image, Grid);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::None, .placement = Placement::Fixed};

  bool precomputed_grid = false;
  // Of a call.
  bool nearest = false;
  bool align_corners = false;

  bool operator==(const GridSample&) const = default;
};
BOOST_DESCRIBE_STRUCT(GridSample, (), (precomputed_grid, nearest, align_corners))

}  // namespace tensim::kernels
