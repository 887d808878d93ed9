// Sends tensors from some chips to others.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// Chips are numbered through the mesh, and each pair lies on one line of the group.
// A chip that is sent nothing keeps its `Output`, or without one gets zeros.
struct PointToPoint {
  TENSIM_OP_WITH_OPERANDS(Input, Output);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::All, .placement = Placement::Fixed, .collective = true};

  ChipGroup group;
  std::vector<int> senders;
  std::vector<int> receivers;
  bool operator==(const PointToPoint&) const = default;
};
BOOST_DESCRIBE_STRUCT(PointToPoint, (), (group, senders, receivers))

}  // namespace tensim::kernels
