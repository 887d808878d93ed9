// The sharded norm, whose leading core also multicasts its sum along the line, over one link.

#include "kernels/normalization/layer_norm/norm_core.h"
#include "kernels/normalization/rms_all_gather/op.h"

namespace tensim::kernels {

static_assert(static_cast<int>(RmsAllGather::Residual) == static_cast<int>(LayerNorm::Residual) &&
              static_cast<int>(RmsAllGather::Weight) == static_cast<int>(LayerNorm::Weight));

void build(const RmsAllGather& params, Workload& workload) {
  const TensorSpec& input = workload.op().inputs[0];
  if (!input.tiled() || !input.in_l1_shards() || input.rows() != kTileSide)
    throw Error("a fused norm needs one row of tiles, in shards");
  ChipGroup group = params.group;
  group.links = 1;
  workload.open(group);
  const sim::GlobalSemaphore& landed = workload.fabric().semaphore("landed");
  for (TwoWayWorker* worker : make_two_way_workers(workload, group)) {
    Program& program = worker->program();
    worker->move_to(program.input().shards().at(0, 0).core);
    build_sharded_norm({.rms = true, .subblock = params.subblock}, program, {worker, &landed});
  }
}

}  // namespace tensim::kernels
