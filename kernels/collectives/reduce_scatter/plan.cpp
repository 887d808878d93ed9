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
    launch_scatter(expansion, params.group, params.dim, input, expansion.output());
    return;
  }
  expansion.invoke(MeshPartition{params.group, params.dim}, {expansion.invoke(AllReduce{params.group}, {input}, input)},
                   expansion.output());
}

Description describe(const ReduceScatter& params, const DeviceOp& /*op*/) {
  Description description{"ReduceScatter", to_string(params.group), CheckedOn::Blackhole};
  if (params.group.ring) {
    description.kernels = {"ring_reduce_scatter_minimal_async_reader", "ring_reduce_scatter_minimal_async_writer",
                           "ring_reduction"};
  } else {
    description.kernels = {"line_reduce_scatter_minimal_async_reader",
                           "line_reduce_scatter_minimal_async_writer",
                           "line_reduction",
                           "dim_zero_line_reduce_scatter_minimal_async_reader",
                           "dim_zero_line_reduce_scatter_minimal_async_writer",
                           "dim_zero_line_reduction"};
  }
  description.kernels.insert(description.kernels.end(), {"tt_fabric_mux", "tt_fabric_mux_v2"});
  return description;
}

std::string approximation(const ReduceScatter& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
