// Each chip keeps its own part along a dimension. It only launches other ops.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct MeshPartition {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{
      .role = Role::Call, .integers = Integers::All, .placement = Placement::Fixed, .collective = true};

  ChipGroup group;
  int dim = 0;
  bool operator==(const MeshPartition&) const = default;
};
BOOST_DESCRIBE_STRUCT(MeshPartition, (), (group, dim))

}  // namespace tensim::kernels
