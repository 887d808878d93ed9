// What a reduce-scatter launches. Its kernels add whole tiles, so other parts are cut from the whole sum.

#include "kernels/collectives/all_reduce/op.h"
#include "kernels/collectives/collective_calls.h"
#include "kernels/collectives/mesh_partition/op.h"
#include "kernels/collectives/reduce_scatter/op.h"
#include "kernels/collectives/workers.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

Refusal refusal(const ReduceScatter& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const ReduceScatter& params, Expansion& expansion) {
  const TensorSpec& input = expansion.input();
  check_dim(input, params.dim);
  if (splits_into_tiles(input, params.dim, params.group.chips())) {
    expansion.launch(params);
    return;
  }
  expansion.invoke(MeshPartition{params.group, params.dim}, {expansion.invoke(AllReduce{params.group}, {input}, input)},
                   expansion.output());
}

Description describe(const ReduceScatter& params, const DeviceOp& /*op*/) {
  return {"ReduceScatter", to_string(params.group), params.group.ring ? CheckedOn::Neither : CheckedOn::Blackhole};
}

std::string approximation(const ReduceScatter& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
