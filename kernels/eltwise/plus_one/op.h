// Adds one to each integer of a row-major tensor, in place. A decoder steps its positions with it.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct PlusOne {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::All, .placement = Placement::Fixed, .in_place = true};

  bool skips_negative = false;  // Such a position marks a user that is not there.
  static constexpr std::tuple kValuesOnly{&PlusOne::skips_negative};

  bool operator==(const PlusOne&) const = default;
};
BOOST_DESCRIBE_STRUCT(PlusOne, (), (skips_negative))

}  // namespace tensim::kernels
