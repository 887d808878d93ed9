// Sends each token to the chips of its line that have its experts, and gives every chip all the tokens' indices.
#pragma once

#include "kernels/collectives/routing.h"

namespace tensim::kernels {

// The outputs are the tokens and the indices, with a row for each token of the line. With Scores it is
// all_to_all_dispatch_metadata, which multicasts, gathers those too, and puts both in one core's L1.
struct AllToAllDispatch {
  TENSIM_OP_WITH_OPERANDS(Input, Indices, Mapping, Scores);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::None, .placement = Placement::Fixed, .collective = true};

  ChipGroup group;
  Routing routing;
  bool is_persistent = false;  // The outputs outlast the op, so no chip waits for another to start it.
  bool operator==(const AllToAllDispatch&) const = default;
};
BOOST_DESCRIBE_STRUCT(AllToAllDispatch, (), (group, routing, is_persistent))

}  // namespace tensim::kernels
