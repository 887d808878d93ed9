// Every chip gets the sum of their tensors. It only launches other ops.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct AllReduce {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{
      .role = Role::Call, .integers = Integers::All, .placement = Placement::Fixed, .collective = true};

  ChipGroup group;
  bool operator==(const AllReduce&) const = default;
};
BOOST_DESCRIBE_STRUCT(AllReduce, (), (group))

}  // namespace tensim::kernels
