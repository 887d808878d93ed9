// A call that takes the longer way.

#include "kernels/collectives/all_reduce/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const AllReduce& /*op*/) {
  const ChipGroup ring{{8, 1}, 0, 1, true};
  const TensorSpec part = tiles({1, 1, 96, 160});
  return {
      {"AllReduceWithinTiles", {AllReduce{ring}, {part}, {part}}},
  };
}

}  // namespace tensim::kernels::testing
