// Pooling, after a halo: purely local. The two RISCs gather the windows of alternate output pixels.

#include "kernels/conv/pixel_reduction.h"
#include "kernels/conv/pool2d/op.h"
#include "kernels/conv/window_geometry.h"
#include "kernels/conv/window_tables.h"

namespace tensim::kernels {
namespace {

Kernel gather_windows(DataMover& core, Program& program, const PixelReduction& plan, const DevicePool2d& params,
                      int64_t shard_row, int reader, CircularBuffer* image) {
  const Window& window = params.window;
  if (params.tables_in_dram) co_await read_tables(core, program.board(), shard_row, 1);
  // A row of the window is one read, if its pixels lie together and all their channels are wanted.
  const bool joined =
      window.width.dilation == 1 && plan.groups() == 1 && plan.chunks() == 1 && plan.channels % kTileSide == 0;
  const int64_t per_read = joined ? window.width.kernel : 1;
  const Bytes size =
      element_size(program.input().spec().dtype) * (per_read * std::min(plan.channels, plan.group_tiles() * kTileSide));
  const Cycles issue = program.step("pool_read");
  CircularBuffer& buffer = *plan.in.at(reader);
  for (int64_t pixel = reader; pixel < plan.pixels; pixel += 2) {
    for (int64_t chunk = 0; chunk < plan.groups() * plan.chunks(); ++chunk) {
      const int64_t rows = Range{chunk % plan.chunks() * kTileSide, kTileSide}.clipped(plan.window).count;
      co_await core.cb_reserve_back(buffer, 1);
      core.noc_async_copy_local(ceil_div(rows, per_read), size, issue);
      co_await core.noc_async_read_barrier();
      core.cb_push_back(buffer, 1);
    }
  }
  if (image != nullptr) core.cb_pop_front(*image, 1);
}

}  // namespace

void build(const DevicePool2d& params, Program& program) {
  check_window(params.window);
  program.set_compute({});
  TensorPages& output = program.output();
  const int64_t unit = output.spec().tiled() ? kTileSide : 1;
  for (const Shard& shard : output.shards().all()) {
    auto& plan = program.keep(PixelReduction{
        .pixels = Range{shard.rows.first * unit, shard.rows.count * unit}.clipped(params.window.output_pixels()).count,
        .window = params.window.height.kernel * params.window.width.kernel,
        .channels = shard.columns.count * unit,
        .op = params.average ? sim::ReduceOp::Sum : sim::ReduceOp::Max,
    });
    if (params.with_indices) plan.sfpu = sfpu_cost(program.board(), "max_with_indices");
    if (plan.pixels == 0) continue;
    plan.pixels = program.loop(plan.pixels, std::max<int64_t>(unit, 2));
    for (CircularBuffer*& in : plan.in)
      in = &program.buffer(shard.core, "window", 2, round_up(plan.chunk_size(), tile_size(DataType::BFloat16)));
    program.other_buffers(shard.core, 3);
    if (output.spec().tiled()) {
      plan.rows = &program.buffer(shard.core, "rows", kTileSide, Bytes(2) * plan.channels);
      plan.tiles = &program.output_shard(shard.core, output, ceil_div(plan.pixels, kTileSide));
    } else {
      plan.rows = &program.output_shard(shard.core, output, plan.pixels);
    }
    const int64_t shard_row = shard.rows.first / output.shards().height();
    program.reader(shard.core, gather_windows, program, plan, params, shard_row, 0,
                   &program.input_shard(shard.core, program.input(), 1));
    program.writer(shard.core, gather_windows, program, plan, params, shard_row, 1, nullptr);
    program.compute(shard.core, &PixelReduction::run, plan, program);
  }
  for (const LogicalCore core : output.spec().memory.shard->cores()) program.launch_on(core);
}

}  // namespace tensim::kernels
