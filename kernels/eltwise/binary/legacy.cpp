#include "kernels/eltwise/binary/legacy.h"

#include "kernels/core/program.h"
#include "kernels/eltwise/binary/op.h"

namespace tensim::kernels {
namespace {

// It broadcasts a row or a column with kernels of their own, which split only that dimension.
bool splits_by_lines(const DeviceOp& op) {
  const auto spreads = [&](int dim) { return op.inputs.back().dim(dim) < op.outputs[0].dim(dim); };
  return spreads(-2) != spreads(-1) && !op.input(Binary::Lhs).in_l1_shards();
}

}  // namespace

void launch_legacy_binary(Program& program, const Elementwise& plan) {
  prepare_elementwise(program);
  if (!program.output().spec().tiled()) throw Error("the older binary op needs tiled tensors");
  const TensorSpec& output = program.output().spec();
  Traversal traversal{.by_lines = splits_by_lines(program.op()), .fills_broadcasts = false};
  // It works in the shards whenever a tensor is sharded.
  for (const TensorPages* tensor : all_tensors(program)) {
    if (!can_lead_shards(*tensor, output)) continue;
    traversal.shards = &tensor->spec().memory;
    for (const ShardWork& share : work_by_shard(*tensor)) {
      traversal.block = largest_divisor(share.tiles.count, program.dst_tiles());
      launch_share(program, plan, share, traversal);
    }
    return;
  }
  if (traversal.by_lines) {
    const bool rows = program.op().inputs.back().dim(-2) < output.dim(-2);
    for (const ShardWork& share : work_by_lines(output, program.grid(), rows))
      launch_share(program, plan, share, traversal);
    return;
  }
  for (const auto& [core, tiles] : split_work(output.pages(), program.grid(), CoreOrder::AlongRows))
    launch_share(program, plan, {core, tiles, same_page}, traversal);
}

}  // namespace tensim::kernels
