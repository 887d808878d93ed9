// Cumulative sums along both H and W of [1, H, W, C].
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct IntegralImage {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::None, .placement = Placement::Fixed};

  bool operator==(const IntegralImage&) const = default;
};
BOOST_DESCRIBE_STRUCT(IntegralImage, (), ())

}  // namespace tensim::kernels
