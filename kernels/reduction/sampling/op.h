// Draws a token for each user from the best 32 of its candidates.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// Each user has a row of tiled scores, and a row-major one of the tokens that they are for.
// A call also has each user's k, its p and the inverse of its temperature.
struct Sampling {
  TENSIM_OP_WITH_OPERANDS(Scores, Tokens, Counts, Chances, Scales);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::None, .placement = Placement::Fixed};

  bool copies_index_rows = false;  // Earlier releases store every index.

  int64_t seed = 0;  // Of a call.

  bool operator==(const Sampling&) const = default;
};
BOOST_DESCRIBE_STRUCT(Sampling, (), (copies_index_rows, seed))

}  // namespace tensim::kernels
