// Calls that reach each of the op's kernels.

#include "kernels/collectives/all_gather/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const AllGather& /*op*/) {
  const ChipGroup line{{1, 4}, 1, 2};
  const ChipGroup ring{{8, 1}, 0, 1, true};
  const TensorSpec part = tiles({1, 1, 96, 160});
  return {
      {"AllGatherOnALine", {AllGather{line, 3}, {part}, {tiles({1, 1, 96, 640})}}},
      {"AllGatherOnARing", {AllGather{ring, 2}, {part}, {tiles({1, 1, 768, 160})}}},
      {"AllGatherRelayedOnALine", {DeviceOp{AllGather{line, 3}, {part}, {tiles({1, 1, 96, 640})}}}},
      {"AllGatherRelayedOnARing", {DeviceOp{AllGather{ring, 2}, {part}, {tiles({1, 1, 768, 160})}}}},
      {"AllGatherOfRows", {AllGather{line, 0}, {rows({5, 3000})}, {rows({20, 3000})}}},
      {"AllGatherWithinTiles", {AllGather{line, 1}, {tiles({8, 20})}, {tiles({8, 80})}}},
  };
}

}  // namespace tensim::kernels::testing
