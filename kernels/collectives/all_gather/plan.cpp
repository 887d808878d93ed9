// What a gather between chips launches. Its kernels move whole pages, so other parts take a longer way.

#include "kernels/collectives/all_gather/op.h"
#include "kernels/collectives/collective_calls.h"
#include "kernels/collectives/workers.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/concat/op.h"

namespace tensim::kernels {

Refusal refusal(const AllGather& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const AllGather& params, Expansion& expansion) {
  check_dim(expansion.input(), params.dim);
  if (!expansion.input().tiled() || splits_into_tiles(expansion.input(), params.dim, 1)) {
    launch_gather(expansion, params.group, params.dim, expansion.input(), expansion.output());
    return;
  }
  stack_chips(expansion, params.group);
  expansion.invoke(Concat{params.dim}, std::vector(params.group.chips(), expansion.input()), expansion.output());
}

Description describe(const AllGather& params, const DeviceOp& /*op*/) {
  if (params.multicasts)
    return {"AllGather",
            to_string(params.group) + ", multicast",
            CheckedOn::Neither,
            {"multicast_reader", "multicast_writer"}};
  return {"AllGather",
          to_string(params.group),
          CheckedOn::Blackhole,
          {"minimal_default_reader", "minimal_default_writer", "unicast_reader", "unicast_writer", "tt_fabric_mux"}};
}

std::string approximation(const AllGather& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
