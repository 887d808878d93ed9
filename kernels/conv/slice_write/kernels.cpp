// Each core writes the pixels of its own shard.

#include "kernels/conv/image_box.h"
#include "kernels/conv/slice_write/op.h"
#include "kernels/core/program.h"

namespace tensim::kernels {

void build(const SliceWrite& params, Program& program) {
  TensorPages& input = program.input();
  TensorPages& image = program.output();
  const auto& box = program.keep(ImageBox(params.begins, params.ends, image.spec(), image.spec().tiled()));
  for (const Shard& shard : input.shards().all()) {
    auto& plan = program.keep(slice_core(program, box, image, input, shard, program.input_shard(shard.core, input, 1)));
    plan.pixels = program.loop(plan.pixels, image.spec().tiled() ? kTileSide : 1);
    if (image.spec().tiled()) {
      program.writer(shard.core, &SliceCore::write_tiles, plan);
    } else {
      program.writer(shard.core, &SliceCore::move_rows, plan, true);
    }
  }
}

}  // namespace tensim::kernels
