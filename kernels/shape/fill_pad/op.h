// Gives the padding within a tensor's tiles a value, so that it cannot reach the result of the next op.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct FillPad {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::All, .placement = Placement::Fixed, .in_place = true};

  bool operator==(const FillPad&) const = default;
};
BOOST_DESCRIBE_STRUCT(FillPad, (), ())

// The pages that hold padding, in TTNN's order: each matrix's right edge, then their lower edges, then their corners.
std::vector<int64_t> edge_tiles(const TensorSpec& tensor);

}  // namespace tensim::kernels
