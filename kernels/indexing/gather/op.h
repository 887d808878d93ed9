// As torch.gather.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The input and the indices have the same rank.
struct Gather {
  TENSIM_OP_WITH_OPERANDS(Input, Indices);
  // It leaves its result where its input was, whatever is asked.
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::All, .placement = Placement::Fixed};

  int dim = 0;
  bool codegen = false;  // Of a launch: the kernels that TTNN prefers for interleaved tiles of bfloat16.
  bool operator==(const Gather&) const = default;
};
BOOST_DESCRIBE_STRUCT(Gather, (), (dim, codegen))

Shape gathered_shape(ShapeRef input, ShapeRef indices, int64_t dim);

}  // namespace tensim::kernels
