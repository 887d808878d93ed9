// Writes shards into a box of an interleaved [N, H, W, C] image, which is the output.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct SliceWrite {
  TENSIM_OP_WITH_OPERANDS(Shards);
  static constexpr Traits kTraits{.role = Role::DeviceOp};

  Shape begins;
  Shape ends;
  bool operator==(const SliceWrite&) const = default;
};
BOOST_DESCRIBE_STRUCT(SliceWrite, (), (begins, ends))

}  // namespace tensim::kernels
