// Joins each patch of pixels into one pixel with all their channels.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The image is [N, H, W, C], and the output is in rows.
struct Fold {
  TENSIM_OP_WITH_OPERANDS(Image);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::None, .placement = Placement::Fixed};

  int64_t stride_h = 1;
  int64_t stride_w = 1;
  bool operator==(const Fold&) const = default;
};
BOOST_DESCRIBE_STRUCT(Fold, (), (stride_h, stride_w))

}  // namespace tensim::kernels
