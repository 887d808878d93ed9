// Joins any number of tensors along one dimension.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct Concat {
  TENSIM_OP_WITH_OPERANDS(Parts);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::Some,
                                  .placement = Placement::Interleaved,
                                  .least_time = LeastTime::AllBytes};

  int dim = 0;  // Never negative.

  // Counted from the end, because a profile pads every shape to rank 4.
  [[nodiscard]] int dim_from_end(const TensorSpec& output) const;
  bool operator==(const Concat&) const = default;
};
BOOST_DESCRIBE_STRUCT(Concat, (), (dim))

Shape concatenated_shape(const std::vector<ShapeRef>& parts, int64_t dim);

}  // namespace tensim::kernels
