#include "kernels/conv/pixel_reduction.h"

namespace tensim::kernels {

Kernel PixelReduction::run(ComputeEngine& core, const Program& program) const {
  const int64_t faces = window > kTileSide / 2 ? 4 : 2;
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    CircularBuffer& source = *in.at(in[1] != nullptr ? pixel % 2 : 0);
    co_await core.cb_reserve_back(*rows, 1);
    for (int64_t done = 0; done < width(); done += group_tiles()) {
      const int64_t count = std::min(group_tiles(), width() - done);
      core.tile_regs_acquire();
      for (int64_t chunk = 0; chunk < chunks(); ++chunk) {
        co_await core.cb_wait_front(source, 1);
        core.tilize_and_reduce_faces(op, count * faces);
        core.cb_pop_front(source, 1);
      }
      if (sfpu > Cycles()) core.sfpu_tiles(sfpu, count);
      core.pack_untilize_row(count);
    }
    core.cb_push_back(*rows, 1);
    if (tiles == nullptr || ((pixel + 1) % kTileSide != 0 && pixel + 1 < pixels)) continue;

    const int64_t waiting = pixel % kTileSide + 1;
    co_await core.cb_wait_front(*rows, waiting);
    for (int64_t done = 0; done < width(); done += program.dst_tiles()) {
      const int64_t count = std::min(program.dst_tiles(), width() - done);
      core.tile_regs_acquire();
      core.tilize_tiles(*tiles, count);
      core.pack_tiles(*tiles, count);
    }
    core.cb_pop_front(*rows, waiting);
    core.cb_push_back(*tiles, 1);
  }
}

}  // namespace tensim::kernels
