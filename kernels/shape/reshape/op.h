// The same elements under another shape. One that keeps the rows and the tiles as they are is only a view.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct Reshape {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::Some,
                                  .placement = Placement::Interleaved,
                                  .least_time = LeastTime::AllBytes,
                                  .only_rearranges = true};

  bool operator==(const Reshape&) const = default;
};
BOOST_DESCRIBE_STRUCT(Reshape, (), ())

void expect_same_volume(ShapeRef from, ShapeRef to);

}  // namespace tensim::kernels
