// Sorts rows whose length is a power of two, and gives their values and indices.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct Sort {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::DeviceOp};

  bool copies_index_rows = false;  // Earlier releases store every index.

  bool operator==(const Sort&) const = default;
};
BOOST_DESCRIBE_STRUCT(Sort, (), (copies_index_rows))

}  // namespace tensim::kernels
