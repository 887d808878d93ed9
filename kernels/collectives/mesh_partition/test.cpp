// A call of the op.

#include "kernels/collectives/mesh_partition/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const MeshPartition& /*op*/) {
  const ChipGroup line{{1, 4}, 1, 2};
  const TensorSpec part = tiles({1, 1, 96, 160});
  return {
      {"MeshPartition", {MeshPartition{line, 3}, {tiles({1, 1, 96, 640})}, {part}}},
  };
}

}  // namespace tensim::kernels::testing
