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
  bool operator==(const Tilize&) const = default;
};
BOOST_DESCRIBE_STRUCT(Tilize, (), (single_core, always_pads, split))

}  // namespace tensim::kernels
