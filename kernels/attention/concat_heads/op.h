// Joins heads again.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// [B, H, S, D] gives [B, S, H * D]. For decode, [1, B, H, D] gives [1, 1, B, H * D].
struct ConcatHeads {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Interleaved,
                                  .least_time = LeastTime::AllBytes,
                                  .keeps_block_format = true};

  bool decode = false;
  bool by_heads = false;  // A head's tiles move together. Earlier releases move one tile at a time.
  bool operator==(const ConcatHeads&) const = default;
};
BOOST_DESCRIBE_STRUCT(ConcatHeads, (), (decode, by_heads))

Shape joined_heads_shape(ShapeRef heads);

}  // namespace tensim::kernels
