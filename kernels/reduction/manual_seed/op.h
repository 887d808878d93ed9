// Seeds the random number generator of each user's core.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// Its inputs are the users' numbers and their seeds. It writes nothing.
struct ManualSeed {
  TENSIM_OP_WITH_OPERANDS(Inputs);
  static constexpr Traits kTraits{.role = Role::DeviceOp, .in_place = true};

  int64_t cores = 1;

  bool operator==(const ManualSeed&) const = default;
};
BOOST_DESCRIBE_STRUCT(ManualSeed, (), (cores))

}  // namespace tensim::kernels
