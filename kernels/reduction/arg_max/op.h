// The index of the largest element.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct ArgMax {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::Some, .placement = Placement::Interleaved};

  std::optional<int> dim;  // From the outermost. Unset: over the whole tensor.

  // Of a launch on a row-major tensor.
  std::optional<int64_t> cores;  // Unset: the whole grid.
  bool two_readers = false;      // Both data movers, each with half of the rows that give a page of results.

  bool operator==(const ArgMax&) const = default;
};
BOOST_DESCRIBE_STRUCT(ArgMax, (), (dim, cores, two_readers))

}  // namespace tensim::kernels
