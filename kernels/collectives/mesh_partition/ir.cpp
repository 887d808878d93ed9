// When a partition must work in rows.

#include "compiler/dialects/op_support.h"
#include "kernels/collectives/mesh_partition/op.h"

namespace tensim::compiler {
namespace {

bool cuts_within_tiles(plan::MeshPartitionOp op) {
  const int dim = input_axis(op, op.getDim());
  // TTNN takes the only dimension of a tiled list for the height of its tiles.
  if (rank_of(op) == 1) return true;
  return dim >= rank_of(op) - 2 && shape_of(op)[dim] % kernels::kTileSide != 0;
}

}  // namespace

}  // namespace tensim::compiler
