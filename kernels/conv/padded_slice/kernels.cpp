// Each core reads the pixels of its own shard, and untilizes them if the image is tiled.

#include "kernels/conv/image_box.h"
#include "kernels/conv/padded_slice/op.h"
#include "kernels/conv/window_call.h"
#include "kernels/core/passes.h"

namespace tensim::kernels {
namespace {

// Every core of the grid fills a whole shard. Past the box's end, it reads the first pixels again.
void read_rows_of_box(Program& program, const ImageBox& box) {
  TensorPages& output = program.output();
  const ShardGrid& shards = output.shards();
  const MemoryConfig& memory = output.spec().memory;
  for (int64_t down = 0; down < WindowCores::of(memory).down(); ++down) {
    for (int64_t across = 0; across < shards.across(); ++across) {
      const LogicalCore core = shard_core(memory, down, across);
      auto& plan = program.keep(slice_core(program, box, program.input(), output, shards.at(0, across),
                                           program.output_shard(core, output, 1)));
      plan.pixels = program.loop(Range{down * shards.height(), shards.height()});
      program.reader(core, &SliceCore::move_rows, plan, false);
    }
  }
}

}  // namespace

void build(const PaddedSlice& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  TensorPages& image = program.input();
  TensorPages& output = program.output();
  const auto& box = program.keep(ImageBox(params.begins, params.ends, image.spec()));
  if (!image.spec().tiled()) {
    read_rows_of_box(program, box);
    return;
  }
  for (const Shard& shard : output.shards().all()) {
    const auto& plan =
        program.keep(slice_core(program, box, image, output, shard, program.output_shard(shard.core, output, 1)));
    if (plan.channels.count == 0) {
      program.reader(shard.core, &SliceCore::move_rows, plan, false);
      continue;
    }
    const int64_t width = plan.tile_columns().count;
    CircularBuffer& tiles = program.buffer(shard.core, "tiles", 2 * width, image.spec().dtype);
    CircularBuffer& rows = program.buffer(shard.core, "rows", 2 * width, output.spec().dtype);
    program.reader(shard.core, &SliceCore::read_tiles, plan, tiles);
    program.compute(shard.core, untilize_rows,
                    LayoutPass{tiles, rows, std::ssize(box.tile_rows(plan.pixels)), width, program.dst_tiles()});
    program.writer(shard.core, &SliceCore::pick_pixels, plan, rows);
  }
  for (const LogicalCore core : output.spec().memory.shard->cores()) program.launch_on(core);
}

}  // namespace tensim::kernels
