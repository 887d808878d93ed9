// Pads with a constant. The output's shape gives the padding after each dimension.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct Pad {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::Some, .placement = Placement::Interleaved, .only_rearranges = true};

  Shape before;
  double value = 0;
  bool single_core = false;
  static constexpr std::tuple kValuesOnly{&Pad::value};

  // From a pair, before and after, for each dimension.
  static Pad of(ShapeRef padding, double value);
  [[nodiscard]] bool pads_in_front() const;
  [[nodiscard]] bool pads_only_after_tiles() const;
  bool operator==(const Pad&) const = default;
};
BOOST_DESCRIBE_STRUCT(Pad, (), (before, value, single_core))

Shape shape_with_padding(ShapeRef shape, ShapeRef padding);

}  // namespace tensim::kernels
