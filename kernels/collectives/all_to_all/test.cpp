// Calls that reach each of the op's kernels.

#include "kernels/collectives/all_to_all/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const AllToAll& /*op*/) {
  const ChipGroup line{{1, 4}, 1, 2};
  const ChipGroup ring{{8, 1}, 0, 1, true};
  return {
      {"AllToAllOnALine", {AllToAll{line, 3, 2}, {tiles({1, 1, 96, 640})}, {tiles({1, 1, 384, 160})}}},
      {"AllToAllOnARing", {AllToAll{ring, 1, 0}, {tiles({1, 8, 64, 64})}, {tiles({8, 1, 64, 64})}}},
  };
}

}  // namespace tensim::kernels::testing
