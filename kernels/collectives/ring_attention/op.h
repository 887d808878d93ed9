// Attention over a sequence that is split between the chips, whose keys and values travel while it runs.
#pragma once

#include "kernels/attention/sdpa/op.h"
#include "kernels/core/op.h"

namespace tensim::kernels {

struct RingAttention {
  TENSIM_OP_WITH_OPERANDS(Query, Key, Value);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::All,
                                  .placement = Placement::Fixed,
                                  .fidelity = UsualFidelity::HiFi2,
                                  .collective = true,
                                  .overlaps_compute = true};

  ChipGroup group;
  Sdpa attention;
  bool balanced = false;  // Each chip has an early and a late part of the sequence, which evens causal work out.
  bool operator==(const RingAttention&) const = default;
};
BOOST_DESCRIBE_STRUCT(RingAttention, (), (group, attention, balanced))

}  // namespace tensim::kernels
