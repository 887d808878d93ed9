// Calls that reach each of the op's kernels.

#include "kernels/collectives/reduce_scatter/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const ReduceScatter& /*op*/) {
  const ChipGroup line{{1, 4}, 1, 2};
  const ChipGroup ring{{8, 1}, 0, 1, true};
  const TensorSpec part = tiles({1, 1, 96, 160});
  return {
      {"ReduceScatterOnALine", {ReduceScatter{line, 3}, {tiles({1, 1, 96, 640})}, {part}}, {.fpu = 15}},
      {"ReduceScatterOnARing", {ReduceScatter{ring, 2}, {tiles({1, 1, 768, 160})}, {part}}, {.fpu = 7 * 15}},
      {"ReduceScatterOnAnOddRing",
       {ReduceScatter{{{5, 1}, 0, 1, true}, 2}, {tiles({1, 1, 480, 160})}, {part}},
       {.fpu = 4 * 15}},
      {"ReduceScatterThatEndsTogether",
       {DeviceOp{ReduceScatter{{{1, 4}, 1, 1, true}, 3, 2, true}, {tiles({1, 1, 96, 640})}, {part}}},
       {.fpu = 3 * 15}},
  };
}

}  // namespace tensim::kernels::testing
