// All the experts of a chip in one launch: each one's gate, up and down products, for the tokens that chose it.
#pragma once

#include "kernels/collectives/routing.h"
#include "kernels/core/activation.h"

namespace tensim::kernels {

// The weights are packed for a ring of cores, one beside each DRAM bank: [cores, layers, experts, groups, rows, 128].
struct DeviceExperts {
  TENSIM_OP_WITH_OPERANDS(Input, Indices, Scores, Mapping, GateAndUp, Down);
  static constexpr Traits kTraits{.role = Role::DeviceOp};

  int64_t intermediate = 0;  // In elements.
  bool has_bias = false;
  UnaryFunction activation = UnaryFunction::Silu;
  bool is_gpt = false;       // moe_gpt, which tilizes on two cores and not four.
  bool writes_rows = false;  // To the last output, where otherwise they stay in L1 for a combine.
  bool operator==(const DeviceExperts&) const = default;
};
BOOST_DESCRIBE_STRUCT(DeviceExperts, (), (intermediate, has_bias, activation, is_gpt, writes_rows))

// On a group of several chips, a combine follows and gives the last output.
struct MoeCompute {
  TENSIM_OP_WITH_OPERANDS(Input, Indices, Scores, Mapping, GateAndUp, Down);
  using Launched = DeviceExperts;
  static constexpr Traits kTraits{
      .role = Role::Call, .integers = Integers::None, .placement = Placement::Fixed, .collective = true};

  ChipGroup group;
  DeviceExperts experts;
  bool operator==(const MoeCompute&) const = default;
};
BOOST_DESCRIBE_STRUCT(MoeCompute, (), (group, experts))

}  // namespace tensim::kernels
