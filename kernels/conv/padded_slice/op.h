// Reads a box of an interleaved [N, H, W, C] image into row-major shards.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct PaddedSlice {
  TENSIM_OP_WITH_OPERANDS(Image);
  static constexpr Traits kTraits{.role = Role::DeviceOp};

  Shape begins;
  Shape ends;
  bool operator==(const PaddedSlice&) const = default;
};
BOOST_DESCRIBE_STRUCT(PaddedSlice, (), (begins, ends))

}  // namespace tensim::kernels
