// Each chip gets its part, along a dimension, of the sum of their tensors.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct ReduceScatter {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::All, .placement = Placement::Fixed, .collective = true};

  ChipGroup group;
  int dim = 0;
  int workers = 0;             // For each link and direction. 0: as TTNN chooses.
  bool ends_together = false;  // Before TTNN 0.81, the chips of a ring wait for each other at the end.
  bool is_tuned = false;       // A call with a compute config or its own workers, which always goes round a ring.
  bool operator==(const ReduceScatter&) const = default;
};
BOOST_DESCRIBE_STRUCT(ReduceScatter, (), (group, dim, workers, ends_together, is_tuned))

}  // namespace tensim::kernels
