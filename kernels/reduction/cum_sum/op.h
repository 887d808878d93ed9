// Cumulative sums and products, which launch the same device op.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct CumSum {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::All, .placement = Placement::Interleaved};

  int dim = 0;  // From the outermost.
  bool product = false;
  bool compensated = false;  // A launch that carries the rounding error along, as in Kahan's sum.

  bool reversed = false;  // Of a call: from the last element to the first.

  bool operator==(const CumSum&) const = default;
};
BOOST_DESCRIBE_STRUCT(CumSum, (), (dim, product, compensated, reversed))

}  // namespace tensim::kernels
