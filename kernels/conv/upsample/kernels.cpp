// Nearest upsampling copies pixels, and bilinear upsampling weighs four of them.

#include "kernels/conv/sampler.h"
#include "kernels/conv/upsample/op.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {
namespace {

// Each input pixel is read once, and written to every output pixel that it becomes. Tiles come 32 pixels at a time.
Kernel write_copies(DataMover& core, Program& program, Upsample params, CircularBuffer& buffer, Range blocks) {
  const TensorSpec& image = program.input().spec();
  const int64_t width = image.dim(-2);
  const int64_t block_pixels = image.tiled() ? kTileSide : 1;
  const int64_t block_pages = image.tiled() ? image.width_tiles() : 1;
  for (int64_t block = blocks.first; block < blocks.end(); ++block) {
    co_await core.cb_wait_front(buffer, block_pages);
    for (int64_t pixel = block * block_pixels; pixel < (block + 1) * block_pixels; ++pixel) {
      for (int64_t down = 0; down < params.scale_h; ++down) {
        const int64_t first = ((pixel / width * params.scale_h + down) * width + pixel % width) * params.scale_w;
        for (int64_t across = 0; across < params.scale_w; ++across) program.output().write(core, first + across);
      }
    }
    co_await core.noc_async_write_barrier();
    core.cb_pop_front(buffer, block_pages);
  }
}

void copy_from_tiles(const Upsample& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  TensorPages& input = program.input();
  const int64_t width = input.spec().width_tiles();
  for (const auto& [core, blocks] : program.deal(input.spec().rows() / kTileSide)) {
    const int64_t pages = width * std::min<int64_t>(blocks.count, 2);
    CircularBuffer& tiles = program.buffer(core, "tiles", pages, input.spec().dtype);
    CircularBuffer& rows = program.buffer(core, "pixels", pages, program.output().spec().dtype);
    program.reader(core, read_pages, Stream{input, {blocks.first * width, blocks.count * width}, tiles});
    program.compute(core, untilize_rows, LayoutPass{tiles, rows, blocks.count, width, program.dst_tiles()});
    program.writer(core, write_copies, program, params, rows, blocks);
  }
}

// Sharded, each RISC makes half of the core's output pixels by a read each.
Kernel copy_in_shard(DataMover& core, Program& program, const Shard& shard, Range rows) {
  core.noc_async_copy_local(rows.count, element_size(program.output().spec().dtype) * shard.columns.count,
                            program.board().risc.read_issue);
  co_await core.noc_async_read_barrier();
  program.output().note(rows, shard.columns);
}

// After a halo, all four pixels are in the core's own L1. The two RISCs take turns.
Kernel read_local_corners(DataMover& core, Program& program, const PixelReduction& plan, int turn) {
  const Cycles weights = program.step("bilinear_weights");
  const Cycles issue = program.step("local_read");
  for (int64_t pixel = turn; pixel < plan.pixels; pixel += 2) {
    core.spend(weights);
    for (int64_t group = 0; group < plan.groups(); ++group) {
      co_await core.cb_reserve_back(*plan.in.at(turn), 1);
      core.noc_async_copy_local(kCorners, Bytes(plan.chunk_size().count / kCorners), issue);
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*plan.in.at(turn), 1);
    }
  }
}

void interpolate_in_shards(Program& program) {
  program.set_compute({});
  for (const auto& [core, pixels, channels] : program.output().shards().all()) {
    auto& plan = program.keep(PixelReduction{pixels.count, kCorners, channels.count, sim::ReduceOp::Sum});
    for (CircularBuffer*& in : plan.in) in = &program.buffer(core, "corners", 2, plan.chunk_size());
    plan.rows = &program.output_shard(core, program.output(), pixels.count);
    program.reader(core, read_local_corners, program, plan, 0);
    program.writer(core, read_local_corners, program, plan, 1);
    program.compute(core, &PixelReduction::run, plan, program);
  }
  program.input().note_all_shards();
  for (const LogicalCore core : program.output().spec().memory.shard->cores()) program.launch_on(core);
}

}  // namespace

void build(const Upsample& params, Program& program) {
  TensorPages& input = program.input();
  const TensorSpec& output = program.output().spec();
  if (params.scale_h < 1 || params.scale_w < 1) throw Error("upsampling needs whole factors");
  const bool in_shards = input.spec().in_l1_shards() && output.in_l1_shards() && !input.spec().tiled();
  if (params.bilinear && in_shards) {
    interpolate_in_shards(program);
  } else if (params.bilinear) {
    const int64_t width = input.spec().dim(-2);
    const auto corner_of = [=](int64_t point) {
      return point / (width * params.scale_w) / params.scale_h * width +
             point % (width * params.scale_w) / params.scale_w;
    };
    launch_samplers(program, {.program = program, .weights = program.step("bilinear_weights"), .corner_of = corner_of});
  } else if (in_shards) {
    for (const Shard& shard : program.output().shards().all()) {
      program.reader(shard.core, copy_in_shard, program, shard, shard.rows.first_half());
      program.writer(shard.core, copy_in_shard, program, shard, shard.rows.second_half());
    }
    input.note_all_shards();
  } else {
    if (output.pages() != input.spec().rows() * params.scale_h * params.scale_w) {
      throw Error("upsampling {} does not give {}", to_string(input.spec().shape), to_string(output.shape));
    }
    if (input.spec().tiled()) {
      copy_from_tiles(params, program);
      return;
    }
    for (const auto& [core, pixels] : program.deal(input.spec().pages())) {
      CircularBuffer& buffer = program.buffer(core, "pixels", std::min<int64_t>(pixels.count, 2), input.page_size());
      program.reader(core, read_pages, Stream{input, pixels, buffer});
      program.writer(core, write_copies, program, params, buffer, pixels);
    }
  }
}

}  // namespace tensim::kernels
