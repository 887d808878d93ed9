// Puts the dimensions in another order. Transposes are permutes too.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct Permute {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::All,
                                  .placement = Placement::Own,
                                  .least_time = LeastTime::Own,
                                  .only_rearranges = true};

  std::vector<int> order;  // Output dimension i is input dimension order[i].
  bool operator==(const Permute&) const = default;
};
BOOST_DESCRIBE_STRUCT(Permute, (), (order))

Shape permuted_shape(ShapeRef shape, ShapeRef order);

}  // namespace tensim::kernels
