// From a tiled tensor to a row-major one. Padding follows from the tensors' shapes.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct Untilize {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::All, .placement = Placement::Interleaved};

  bool single_core = false;
  bool operator==(const Untilize&) const = default;
};
BOOST_DESCRIBE_STRUCT(Untilize, (), (single_core))

}  // namespace tensim::kernels
