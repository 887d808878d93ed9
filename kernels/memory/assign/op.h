// Gives a tensor the values of another.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// Both have one shape and layout. The output is the target.
struct Assign {
  TENSIM_OP_WITH_OPERANDS(Target, Source);
  static constexpr Traits kTraits{
      .role = Role::Call, .integers = Integers::All, .placement = Placement::Fixed, .in_place = true};

  bool copies = true;  // Otherwise the op that made the source wrote it into the target, and nothing is launched.

  bool operator==(const Assign&) const = default;
};
BOOST_DESCRIBE_STRUCT(Assign, (), (copies))

}  // namespace tensim::kernels
