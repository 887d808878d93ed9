// Samples an image at given points, bilinearly.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The image is [N, H, W, C]. The grid is [..., 2K], or [..., 6K] if precomputed, with K points to a row.
struct GridSample {
  TENSIM_OP_WITH_OPERANDS(Image, Grid);
  static constexpr Traits kTraits{.role = Role::DeviceOp};

  bool precomputed_grid = false;
  bool operator==(const GridSample&) const = default;
};
BOOST_DESCRIBE_STRUCT(GridSample, (), (precomputed_grid))

}  // namespace tensim::kernels
