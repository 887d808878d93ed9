// Parameters of the ops that put a tensor somewhere else.
#pragma once

#include "kernels/tensor_spec.h"

namespace tensim::kernels {

// Inputs: x. By the two memory configs this is InterleavedToSharded, ShardedToInterleaved, Reshard or Copy.
// In the ...Partial forms the sharded tensor is the shorter: one height slice of the interleaved one.
struct ToMemory {
  bool operator==(const ToMemory&) const = default;
};
BOOST_DESCRIBE_STRUCT(ToMemory, (), ())

// Inputs: x. Moves a tensor within its memory, to close a gap.
struct Move {
  bool operator==(const Move&) const = default;
};
BOOST_DESCRIBE_STRUCT(Move, (), ())

}  // namespace tensim::kernels
