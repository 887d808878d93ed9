// Calls that reach each of the op's kernels.

#include "kernels/shape/permute/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Permute& /*op*/) {
  const TensorSpec x = tiles({2, 5, 70, 100});
  const auto permute = [&](const TensorSpec& input, std::vector<int> order) {
    TensorSpec output = input;
    output.shape = permuted_shape(input.shape, Shape(order.begin(), order.end()));
    return Call{Permute{std::move(order)}, {input}, {output}};
  };
  const TensorSpec images = by_height(rows({8, 4, 64, 48}), {4, 2});
  return {
      {"TransposeWH", permute(x, {0, 1, 3, 2}), {.packed = 120}},
      {"TransposeHC", permute(x, {0, 2, 1, 3})},
      {"TransposeNC", permute(x, {1, 0, 2, 3})},
      {"PermuteToChannelsLast", permute(x, {0, 2, 3, 1})},
      {"PermuteToChannelsFirst", permute(x, {0, 3, 1, 2})},
      {"PermuteRows", permute(rows(x.shape), {2, 1, 0, 3})},
      {"PermuteRowsAndWidth", permute(rows(x.shape), {0, 3, 1, 2})},
      {"TransposeRowsFromShards", {Permute{{0, 1, 3, 2}}, {images}, {rows({8, 4, 48, 64})}}, {.packed = 128}},
      {"TransposeShardedRowsHC", {Permute{{0, 2, 1, 3}}, {images}, {by_height(rows({8, 64, 4, 48}), {4, 2})}}},
      {"TransposeShardedRowsWH",
       {Permute{{0, 1, 3, 2}}, {images}, {by_height(rows({8, 4, 48, 64}), {4, 2})}},
       {.packed = 128}},
  };
}

}  // namespace tensim::kernels::testing
