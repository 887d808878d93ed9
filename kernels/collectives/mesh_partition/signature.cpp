// ttnn.mesh_partition.

#include "kernels/collectives/collective_calls.h"
#include "kernels/collectives/mesh_partition/op.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

// Nothing crosses the fabric, so it needs none.
Argument bind_mesh_partition(const Arguments& given, Script& script) {
  const MeshShape mesh = script.device().mesh;
  const MeshPartition params{{mesh, axis_given(given, mesh)}, given["dim"].axis(given.input())};
  if (params.group.chips() == 1) return given.input();
  return script.run(params, given.operands(), exchanged_input(given, params.group, params.dim, std::nullopt));
}

}  // namespace

std::vector<Signature> signatures(const MeshPartition& /*op*/) {
  return {{"mesh_partition",
           "ccl/mesh_partition/mesh_partition.hpp",
           {positional("input_tensor").of(MeshPartition::Input), positional("dim"), either("cluster_axis", None()),
            memory_config()},
           bind_mesh_partition}};
}

Invocation invocation(const MeshPartition& params, const Site& site) {
  return site.with({{"dim", params.dim}, {"cluster_axis", params.group.axis}});
}

}  // namespace tensim::kernels
