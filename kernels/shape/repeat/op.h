// Repeats a tensor. Each output dimension is a multiple of the input's.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct Repeat {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::Some, .placement = Placement::Interleaved, .only_rearranges = true};

  bool operator==(const Repeat&) const = default;
};
BOOST_DESCRIBE_STRUCT(Repeat, (), ())

void expect_multiples(ShapeRef from, ShapeRef to);

}  // namespace tensim::kernels
