#include "kernels/attention/head_tiles.h"

#include <algorithm>
#include <utility>

namespace tensim::kernels {

Kernel gather_face_rows(DataMover& core, Program& program, TensorPages& target, int64_t count, PageOf source_of,
                        PageOf target_of) {
  TensorPages& input = program.input();
  const Bytes size = input.face_row_size();
  const Cycles step = program.step("head_row");
  const int64_t width = target.spec().width_tiles();
  const int64_t in_width = input.spec().width_tiles();
  // What is smaller than DRAM's alignment is read whole into a scratch area, and copied from there.
  const Bytes alignment = program.board().dram.alignment;
  const bool staged = input.spec().in_dram() && size < alignment;
  const Shard* last_shard = nullptr;
  for (int64_t piece = 0; piece < count; ++piece) {
    const int64_t page = source_of(piece);
    core.spend(step);
    target.note({target_of(piece) / width, 1}, {target_of(piece) % width, 1}, 1.0 / kFaceRowsPerTile);
    // These kernels work an address out only when they come to another shard, and wait only at their end.
    if (input.spec().in_l1_shards()) {
      const ShardGrid& shards = input.shards();
      const Shard* shard = &shards.at(page / in_width / shards.height(), page % in_width / shards.width());
      if (std::exchange(last_shard, shard) != shard) core.spend(program.step("shard_address"));
      core.noc_async_read(core.l1_of(shard->core), size);
      input.note({page / in_width, 1}, {page % in_width, 1}, 1.0 / kFaceRowsPerTile);
      continue;
    }
    input.read(core, page, staged ? alignment : size);
    if ((piece + 1) % width != 0) continue;
    co_await core.noc_async_read_barrier();
    if (!staged) continue;
    core.noc_async_copy_local(width, size, program.step("local_read") + step);
    co_await core.noc_async_read_barrier();
  }
}

std::vector<LogicalCore> cores_beside(const std::vector<LogicalCore>& taken, size_t count, GridSize grid) {
  std::vector<LogicalCore> cores;
  for (int index = 0; index < grid.cores() && cores.size() < count; ++index) {
    const LogicalCore core = nth_core(index, grid, CoreOrder::AlongRows);
    if (std::ranges::count(taken, core) == 0) cores.push_back(core);
  }
  return cores;
}

LogicalCore core_for(const TensorPages& output, int64_t index, GridSize grid) {
  const bool own = output.spec().in_l1_shards() && index < std::ssize(output.shards().all());
  if (!own && index >= grid.cores())
    throw Error("decode needs a core for each user or head, and the grid has {}", grid.cores());
  return own ? output.shards().all()[index].core : nth_core(index, grid, CoreOrder::AlongRows);
}

std::vector<CoreRange> some_cores(const std::vector<CoreRange>& cores, Range run) {
  const std::vector<LogicalCore> all = ShardSpec{cores}.cores();
  if (run.end() > std::ssize(all)) throw Error("it needs {} cores, and has {}", run.end(), all.size());
  std::vector<CoreRange> ranges;
  const auto join_last_two = [&](bool across) {
    if (ranges.size() < 2) return;
    CoreRange& earlier = ranges.end()[-2];
    const CoreRange last = ranges.back();
    const bool is_beside = last.first == LogicalCore{earlier.last.x + 1, earlier.first.y};
    const bool is_below = last.first == LogicalCore{earlier.first.x, earlier.last.y + 1};
    if (across ? !is_beside || last.last.y != earlier.last.y : !is_below || last.last.x != earlier.last.x) return;
    earlier.last = last.last;
    ranges.pop_back();
  };
  for (const LogicalCore core : std::span(all).subspan(run.first, run.count)) {
    ranges.push_back({core, core});
    join_last_two(/*across=*/true);
    join_last_two(/*across=*/false);
  }
  return ranges;
}

MemoryConfig matrix_shards(const TensorSpec& tensor, std::vector<CoreRange> cores) {
  ShardSpec shards{std::move(cores), 0, tensor.padded_width()};
  shards.height = ceil_div(tensor.batches(), std::ssize(shards.cores())) * tensor.padded_height();
  return {BufferType::L1, MemoryLayout::HeightSharded, shards};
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
