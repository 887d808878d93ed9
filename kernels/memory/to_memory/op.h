// Copies a tensor to another place.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// By the two memory configs this is InterleavedToSharded, ShardedToInterleaved, Reshard or Copy.
// In the ...Partial forms the sharded tensor is the shorter: one height slice of the interleaved one.
struct ToMemory {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::All,
                                  .placement = Placement::Interleaved,
                                  .least_time = LeastTime::AllBytes};

  bool clones = false;  // For ttnn.clone, which has kernels of its own.
  bool operator==(const ToMemory&) const = default;
};
BOOST_DESCRIBE_STRUCT(ToMemory, (), (clones))

}  // namespace tensim::kernels
