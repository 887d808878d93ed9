// Every chip gets all of their tensors, joined along a dimension.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct AllGather {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::All, .placement = Placement::Fixed, .collective = true};

  ChipGroup group;
  int dim = 0;
  int workers = 0;          // For each link and direction. 0: as TTNN chooses.
  bool multicasts = false;  // The routers pass each packet on, where otherwise the workers of each chip do.
  bool is_async = false;    // A call of all_gather_async, which never multicasts.
  bool operator==(const AllGather&) const = default;
};
BOOST_DESCRIBE_STRUCT(AllGather, (), (group, dim, workers, multicasts, is_async))

}  // namespace tensim::kernels
