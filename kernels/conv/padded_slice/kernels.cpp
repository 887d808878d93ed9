// Each core reads the pixels of its own shard, and untilizes them if the image is tiled.

#include "kernels/conv/image_box.h"
#include "kernels/conv/padded_slice/op.h"
#include "kernels/core/passes.h"

namespace tensim::kernels {

void build(const PaddedSlice& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  TensorPages& image = program.input();
  TensorPages& output = program.output();
  const auto& box = program.keep(ImageBox(params.begins, params.ends, image.spec()));
  for (const Shard& shard : output.shards().all()) {
    const auto& plan =
        program.keep(slice_core(program, box, image, output, shard, program.output_shard(shard.core, output, 1)));
    if (!image.spec().tiled() || plan.channels.count == 0) {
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
