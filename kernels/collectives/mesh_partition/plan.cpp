// A partition is a slice.

#include "kernels/collectives/mesh_partition/op.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/slice/op.h"

namespace tensim::kernels {

Refusal refusal(const MeshPartition& /*params*/, const Call& /*call*/) { return nullptr; }

// The second chip's part stands for all, since the first's alone is sure to start on a tile's edge.
void expand(const MeshPartition& params, Expansion& expansion) {
  check_dim(expansion.input(), params.dim);
  Shape begins(expansion.input().shape.size());
  begins.at(params.dim) = expansion.output().dim(params.dim);
  expansion.invoke(Slice{begins, Shape(begins.size(), 1)}, {expansion.input()}, expansion.output());
}

}  // namespace tensim::kernels
