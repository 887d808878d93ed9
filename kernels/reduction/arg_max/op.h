// The index of the largest element.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct ArgMax {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::Some, .placement = Placement::Interleaved};

  std::optional<int> dim;  // From the outermost. Unset: over the whole tensor.

  bool operator==(const ArgMax&) const = default;
};
BOOST_DESCRIBE_STRUCT(ArgMax, (), (dim))

}  // namespace tensim::kernels
