// Repeats a tensor. Each output dimension is a multiple of the input's.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// Of a device op. Interleaving is the generated kernels with each copy of a slice next to the last.
BOOST_DEFINE_FIXED_ENUM_CLASS(RepeatKernels, uint8_t, Native, Generated, Interleaving)

struct Repeat {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::Some, .placement = Placement::Interleaved, .only_rearranges = true};

  RepeatKernels kernels = RepeatKernels::Native;  // A call that is Interleaving grows one dimension.
  bool operator==(const Repeat&) const = default;
};
BOOST_DESCRIBE_STRUCT(Repeat, (), (kernels))

void expect_multiples(ShapeRef from, ShapeRef to);

}  // namespace tensim::kernels
