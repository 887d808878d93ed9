// Calls that reach each of the op's kernels.

#include "kernels/shape/repeat/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Repeat& /*op*/) {
  return {
      {"RepeatTiles", {Repeat{}, {tiles({2, 1, 64, 64})}, {tiles({2, 4, 64, 128})}}},
      {"RepeatTilesToL1",
       {Repeat{}, {tiles({2, 1, 64, 64})}, {{{2, 4, 64, 64}, DataType::BFloat16, Layout::Tile, {BufferType::L1}}}}},
      {"RepeatAtRankFive", {Repeat{}, {tiles({2, 1, 3, 5, 64})}, {tiles({4, 1, 3, 10, 128})}}},
      {"RepeatInterleaved", DeviceOp{Repeat{RepeatKernels::Interleaving}, {tiles({2, 64, 64})}, {tiles({6, 64, 64})}}},
      {"RepeatRows", {Repeat{}, {tiles({2, 1, 1})}, {tiles({2, 40, 50})}}},
  };
}

}  // namespace tensim::kernels::testing
