// As torch.scatter.
#pragma once

#include "kernels/core/op.h"
#include "kernels/reduction/reduce/op.h"

namespace tensim::kernels {

// The input, the indices and the source have the same rank.
struct Scatter {
  TENSIM_OP_WITH_OPERANDS(Input, Indices, Source);
  // It leaves its result where its input was, whatever is asked.
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::All, .placement = Placement::Fixed};

  int dim = 0;
  std::optional<ReduceFunction> combine;  // Unset: it overwrites.

  bool operator==(const Scatter&) const = default;
};
BOOST_DESCRIBE_STRUCT(Scatter, (), (dim, combine))

// Of the three operands.
Shape scattered_shape(const std::vector<ShapeRef>& operands, int64_t dim);

}  // namespace tensim::kernels
