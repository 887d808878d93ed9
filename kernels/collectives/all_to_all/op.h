// Each chip sends every other its part along one dimension, and joins what it gets along another.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct AllToAll {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::All, .placement = Placement::Fixed, .collective = true};

  ChipGroup group;
  int split_dim = 0;
  int concat_dim = 0;
  bool operator==(const AllToAll&) const = default;
};
BOOST_DESCRIBE_STRUCT(AllToAll, (), (group, split_dim, concat_dim))

}  // namespace tensim::kernels
