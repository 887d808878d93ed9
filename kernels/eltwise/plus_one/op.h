// Adds one to each integer of a row-major tensor, in place. A decoder steps its positions with it.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct PlusOne {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::DeviceOp, .in_place = true};

  bool operator==(const PlusOne&) const = default;
};
BOOST_DESCRIBE_STRUCT(PlusOne, (), ())

}  // namespace tensim::kernels
