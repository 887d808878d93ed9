// An RMS norm of rows that go on over a line of chips, in one launch. Only the sums of squares cross the fabric.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The input is one row of tiles, in width shards. The operands are the first of LayerNorm's, whose kernels it runs.
struct RmsAllGather {
  TENSIM_OP_WITH_OPERANDS(Input, Residual, Weight);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Fixed,
                                  .fidelity = UsualFidelity::HiFi4,
                                  .collective = true,
                                  .overlaps_compute = true};

  ChipGroup group;
  double epsilon = 0;
  int64_t subblock = 0;  // As LayerNorm's.
  static constexpr std::tuple kValuesOnly{&RmsAllGather::epsilon};
  bool operator==(const RmsAllGather&) const = default;
};
BOOST_DESCRIBE_STRUCT(RmsAllGather, (), (group, epsilon, subblock))

}  // namespace tensim::kernels
