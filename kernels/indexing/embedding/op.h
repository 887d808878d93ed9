// Looks rows up in a table.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The indices are [..., S] and the table [V, D], which should be row-major. The output is [..., S, D].
struct Embedding {
  TENSIM_OP_WITH_OPERANDS(Indices, Table);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::All, .placement = Placement::Interleaved, .has_weights = true};

  bool operator==(const Embedding&) const = default;
};
BOOST_DESCRIBE_STRUCT(Embedding, (), ())

Shape looked_up_shape(ShapeRef indices, ShapeRef table);

}  // namespace tensim::kernels
