// Calls that reach each of the op's kernels.

#include "kernels/core/expansion.h"
#include "kernels/layout/untilize/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Untilize& /*op*/) {
  const Shape shape{3, 70, 100};
  const TensorSpec flat = tiles({512, 256});
  const TensorSpec words = tiles(flat.shape, DataType::Float32);
  return {
      {"Untilize", {Untilize{}, {flat}, {rows(flat.shape)}}, {.packed = 128}},
      {"UntilizePadded", {Untilize{}, {tiles(shape)}, {rows(shape)}}, {.packed = 36}},
      {"UntilizeWide", {Untilize{}, {tiles({19, 5000})}, {rows({19, 5000})}}, {.packed = 157}},
      {"UntilizeWords", {Untilize{}, {words}, {with_layout(words, Layout::RowMajor)}}, {.packed = 128}},
      {"UntilizeSquares", {Untilize{}, {tiles({3, 70, 1100})}, {rows({3, 70, 1100})}}, {.packed = 315}},
      {"UntilizeColumns", {Untilize{}, {tiles({32, 5120})}, {rows({32, 5120})}}, {.packed = 160}},
      {"UntilizeGeneratedPadded",
       {Untilize{.kernels = UntilizeKernels::Generated}, {tiles(shape)}, {rows(shape)}},
       {.packed = 36}},
      {"UntilizePaddedShards",
       {Untilize{}, {by_width(tiles({5, 256}), {4, 2})}, {by_width(rows({5, 256}), {4, 2})}},
       {.packed = 8}},
      {"UntilizeSharded",
       {Untilize{}, {by_height(flat, {4, 2})}, {by_height(rows(flat.shape), {4, 2})}},
       {.packed = 128}},
      {"UntilizeFromShards", {Untilize{}, {by_block(flat, {4, 2})}, {rows(flat.shape)}}, {.packed = 128}},
  };
}

}  // namespace tensim::kernels::testing
