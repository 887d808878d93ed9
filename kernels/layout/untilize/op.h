// From a tiled tensor to a row-major one. Padding follows from the tensors' shapes.
#pragma once

#include "kernels/core/op.h"
#include "kernels/layout/split.h"

namespace tensim::kernels {

// In a call, Usual is ttnn.to_layout, and Generated is ttnn.untilize, which takes those kernels wherever they apply.
// In a device op, Usual has the kernels that drop padding only if there is some. Plain never has them.
BOOST_DEFINE_FIXED_ENUM_CLASS(UntilizeKernels, uint8_t, Usual, Generated, Unpadding, Plain)

struct Untilize {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::All, .placement = Placement::Interleaved};

  bool single_core = false;
  UntilizeKernels kernels = UntilizeKernels::Usual;
  LayoutSplit split = LayoutSplit::Usual;
  bool operator==(const Untilize&) const = default;
};
BOOST_DESCRIBE_STRUCT(Untilize, (), (single_core, kernels, split))

}  // namespace tensim::kernels
