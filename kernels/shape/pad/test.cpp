// Calls that reach each of the op's kernels.

#include "kernels/shape/pad/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Pad& /*op*/) {
  const TensorSpec x = tiles({2, 5, 70, 100});
  const TensorSpec images = by_height(rows({8, 4, 50, 48}), {4, 2});
  return {
      {"PadShardedRows", {Pad{{0, 0, 3, 0}}, {images}, {by_height(rows({8, 4, 56, 64}), {4, 4})}}},
      {"PadTiles", {Pad{{0, 1, 0, 0}}, {x}, {tiles({2, 7, 100, 100})}}},
      {"PadRows", {Pad{{0, 0, 1, 1}}, {x}, {tiles({2, 5, 72, 102})}}},
  };
}

}  // namespace tensim::kernels::testing
