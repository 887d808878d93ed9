// A box of a tensor, with a step along each dimension.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The output's shape gives the extent. With Begins and Ends the host reads the bounds from those tensors, and `begins`
// stands in for them when timing. The device op has only the input.
struct Slice {
  TENSIM_OP_WITH_OPERANDS(Input, Begins, Ends);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::Some,
                                  .placement = Placement::Interleaved,
                                  .first_in_dram = static_cast<int>(Begins),
                                  .only_rearranges = true};

  Shape begins;
  Shape steps;

  // Whole tiles can be copied if the slice starts on a tile's corner and skips nothing within tiles.
  [[nodiscard]] bool follows_tiles() const;
  bool operator==(const Slice&) const = default;
};
BOOST_DESCRIBE_STRUCT(Slice, (), (begins, steps))

// The bounds are Python's.
Shape sliced_shape(ShapeRef shape, ShapeRef begins, ShapeRef ends, ShapeRef steps);

}  // namespace tensim::kernels
