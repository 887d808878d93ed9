// From a row-major tensor to a tiled one. Padding follows from the tensors' shapes.
#pragma once

#include "kernels/core/op.h"
#include "kernels/layout/split.h"

namespace tensim::kernels {

struct Tilize {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::Some, .placement = Placement::Interleaved};

  bool single_core = false;
  bool always_pads = false;  // It has the kernels that pad, even if there is no padding.
  LayoutSplit split = LayoutSplit::Usual;
  // Of a profile from an older release, whose kernels wait for each tile written and each padded row read.
  bool waits_for_each = false;
  bool operator==(const Tilize&) const = default;
};
BOOST_DESCRIBE_STRUCT(Tilize, (), (single_core, always_pads, split, waits_for_each))

}  // namespace tensim::kernels
