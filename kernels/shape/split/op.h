// Cuts a tensor into equal parts along its last dimension, one for each output.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct Split {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::All, .placement = Placement::Fixed};

  bool operator==(const Split&) const = default;
};
BOOST_DESCRIBE_STRUCT(Split, (), ())

}  // namespace tensim::kernels
