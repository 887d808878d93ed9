// Returns what the experts made of each token to the chip that it came from, in a row for each of its choices.
#pragma once

#include "kernels/collectives/routing.h"

namespace tensim::kernels {

// What the input has for each of a chip's experts.
//   EveryToken   a row for each token of the line
//   OneSum       nothing of its own: the experts share one such row
//   Packed       only the rows of its tokens, in L1, as the fused experts leave them. The op reads no other operand
BOOST_DEFINE_FIXED_ENUM_CLASS(ExpertRows, uint8_t, EveryToken, OneSum, Packed)

struct AllToAllCombine {
  TENSIM_OP_WITH_OPERANDS(Input, Metadata, Mapping, Output);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::None, .placement = Placement::Fixed, .collective = true};

  ChipGroup group;
  Routing routing;
  ExpertRows rows = ExpertRows::EveryToken;
  bool operator==(const AllToAllCombine&) const = default;
};
BOOST_DESCRIBE_STRUCT(AllToAllCombine, (), (group, routing, rows))

}  // namespace tensim::kernels
