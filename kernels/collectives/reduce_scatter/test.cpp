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
  };
}

}  // namespace tensim::kernels::testing
