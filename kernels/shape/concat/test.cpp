// Calls that reach each of the op's kernels.

#include "kernels/shape/concat/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Concat& /*op*/) {
  const TensorSpec x = tiles({2, 5, 70, 100});
  const TensorSpec half = by_height(tiles({512, 64}), {4, 2});
  const TensorSpec blocks = by_block(tiles({512, 256}), {4, 2});
  return {
      {"ConcatOuter", {Concat{1}, {x, tiles({2, 3, 70, 100})}, {tiles({2, 8, 70, 100})}}},
      {"ConcatWidth", {Concat{1}, {tiles({70, 64}), tiles({70, 96})}, {tiles({70, 160})}}},
      {"ConcatUnaligned", {Concat{3}, {x, x}, {tiles({2, 5, 70, 200})}}},
      {"ConcatRows", {Concat{1}, {rows({70, 64}), rows({70, 96})}, {rows({70, 160})}}},
      {"ConcatNarrowRows", {Concat{1}, {rows({70, 3}), rows({70, 1})}, {rows({70, 4})}}},
      {"ConcatBlockShards", {Concat{1}, {blocks, blocks}, {by_block(tiles({512, 512}), {4, 2})}}},
      {"ConcatSharded", {Concat{1}, {half, half}, {by_height(tiles({512, 128}), {4, 2})}}},
  };
}

}  // namespace tensim::kernels::testing
