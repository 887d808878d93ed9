// Each chip cuts its part from its own tensor.

#include "kernels/collectives/mesh_partition/op.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

Line exchange(const MeshPartition& params, const LineOfChips& line) {
  return line.each([&](int position) { return part_of(line.input()[position], params.dim, position, line.size()); });
}

}  // namespace tensim::kernels
