// Moves a tensor within its memory, to close a gap.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct Move {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::All, .placement = Placement::Fixed, .in_place = true};

  bool operator==(const Move&) const = default;
};
BOOST_DESCRIBE_STRUCT(Move, (), ())

}  // namespace tensim::kernels
