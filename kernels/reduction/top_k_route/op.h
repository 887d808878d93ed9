// The three launches that Blackhole has for a top-k of wide rows: TopkRoutePrep, TopkLargeIndices and TopkRouteFinish.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// Prepare untilizes the scores. Select gives the indices of each row's largest. Gather fetches those from the tiled
// scores, and gives values and indices in tiles.
BOOST_DEFINE_FIXED_ENUM_CLASS(TopKRouteStage, uint8_t, Prepare, Select, Gather)

struct TopKRoute {
  TENSIM_OP_WITH_OPERANDS(Scores, Indices);
  static constexpr Traits kTraits{.role = Role::DeviceOp};

  TopKRouteStage stage = TopKRouteStage::Select;

  bool operator==(const TopKRoute&) const = default;
};
BOOST_DESCRIBE_STRUCT(TopKRoute, (), (stage))

}  // namespace tensim::kernels
