// Calls that reach each of the op's kernels.

#include "kernels/layout/tilize/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Tilize& /*op*/) {
  const Shape shape{3, 70, 100};
  const TensorSpec flat = tiles({512, 256});
  return {
      {"Tilize", {Tilize{}, {rows({512, 256})}, {flat}}, {.packed = 128}},
      {"TilizePadded", {Tilize{}, {rows(shape)}, {tiles(shape)}}, {.packed = 36}},
      {"TilizeWide", {Tilize{}, {rows({19, 5000})}, {tiles({19, 5000})}}, {.packed = 157}},
      {"TilizeSquares", {Tilize{}, {rows({3, 70, 1100})}, {tiles({3, 70, 1100})}}, {.packed = 315}},
      {"TilizeFromShards",
       {Tilize{}, {by_height(rows(flat.shape), {4, 2})}, {{flat.shape, flat.dtype, Layout::Tile, {BufferType::L1}}}},
       {.packed = 128}},
      {"TilizePaddedShards",
       {Tilize{}, {by_width(rows({5, 256}), {4, 2})}, {by_width(tiles({5, 256}), {4, 2})}},
       {.packed = 8}},
      {"TilizeSharded", {Tilize{}, {by_height(rows(flat.shape), {4, 2})}, {by_height(flat, {4, 2})}}, {.packed = 128}},
  };
}

}  // namespace tensim::kernels::testing
