#include "kernels/attention/head_tiles.h"

#include <algorithm>

namespace tensim::kernels {

Kernel gather_face_rows(DataMover& core, Program& program, TensorPages& target, int64_t count, int64_t per_barrier,
                        PageOf source_of, PageOf target_of) {
  TensorPages& input = program.input();
  const Bytes size = input.face_row_size();
  const Cycles step = input.spec().sharded() ? Cycles() : program.step("head_row");  // Or in the shard's address.
  const int64_t width = target.spec().width_tiles();
  for (int64_t piece = 0; piece < count; ++piece) {
    core.spend(step);
    input.read(core, source_of(piece), size);
    target.note({target_of(piece) / width, 1}, {target_of(piece) % width, 1}, 1.0 / kFaceRowsPerTile);
    if ((piece + 1) % per_barrier == 0) co_await core.noc_async_read_barrier();
  }
}

LogicalCore core_for(const TensorPages& output, int64_t index, GridSize grid) {
  const bool own = output.spec().in_l1_shards() && index < std::ssize(output.shards().all());
  if (!own && index >= grid.cores())
    throw Error("decode needs a core for each user or head, and the grid has {}", grid.cores());
  return own ? output.shards().all()[index].core : nth_core(index, grid, CoreOrder::AlongRows);
}

bool stays_on_its_cores(Program& program) {
  const auto sharded = [](const TensorSpec& tensor) { return tensor.in_l1_shards(); };
  const DeviceOp& op = program.op();
  if (op.inputs.size() != 1 || !sharded(op.inputs[0]) || !std::ranges::all_of(op.outputs, sharded)) return false;
  return std::ranges::all_of(op.outputs, [&](const TensorSpec& output) {
    return ShardGrid(output).all().size() == program.input().shards().all().size();
  });
}

Kernel regroup_heads(DataMover& core, Program& program, int64_t tiles, int64_t head_tiles, CircularBuffer* buffer) {
  if (buffer != nullptr) co_await core.cb_reserve_back(*buffer, tiles);
  core.noc_async_copy_local(tiles / head_tiles, program.input().page_size() * head_tiles, program.step("local_read"));
  co_await core.noc_async_read_barrier();
  if (buffer != nullptr) core.cb_push_back(*buffer, tiles);
}

}  // namespace tensim::kernels
