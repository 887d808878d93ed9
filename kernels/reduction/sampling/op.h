// Draws a token for each user from the best 32 of its candidates.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// Each user has a row of tiled scores, and a row-major one of the tokens that they are for.
struct Sampling {
  TENSIM_OP_WITH_OPERANDS(Scores, Tokens);
  static constexpr Traits kTraits{.role = Role::DeviceOp};

  bool copies_index_rows = false;  // Earlier releases store every index.

  bool operator==(const Sampling&) const = default;
};
BOOST_DESCRIBE_STRUCT(Sampling, (), (copies_index_rows))

}  // namespace tensim::kernels
