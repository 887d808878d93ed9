// Keeps of each token's scores those of the chip's own experts that it chose, and gives the mask of a sparse matmul:
// for each run of tokens, the experts that any of them chose.
#pragma once

#include "kernels/collectives/routing.h"

namespace tensim::kernels {

// Nothing crosses the fabric, so the launch is of one chip. Its routing is for a line of that chip alone.
struct DeviceTokenRemap {
  TENSIM_OP_WITH_OPERANDS(Scores, Mapping, Metadata);
  static constexpr Traits kTraits{.role = Role::DeviceOp};

  Routing routing;
  bool operator==(const DeviceTokenRemap&) const = default;
};
BOOST_DESCRIBE_STRUCT(DeviceTokenRemap, (), (routing))

// It is a collective only in that a chip's result depends on its place in the mesh.
struct MoeExpertTokenRemap {
  TENSIM_OP_WITH_OPERANDS(Scores, Mapping, Metadata);
  using Launched = DeviceTokenRemap;
  static constexpr Traits kTraits{
      .role = Role::Call, .integers = Integers::None, .placement = Placement::Fixed, .collective = true};

  ChipGroup group;
  bool operator==(const MoeExpertTokenRemap&) const = default;
};
BOOST_DESCRIBE_STRUCT(MoeExpertTokenRemap, (), (group))

}  // namespace tensim::kernels
