// The softmax of each row. A core takes one row of tiles, and goes over it four times in L1.
#include "example.h"

namespace example {
namespace {

constexpr int kWidth = 8;  // In tiles. It fills Dst.

struct Softmax {
  Tensor x, y;
  CircularBuffer in, largest, powers, scale, out;
  int row = 0;

  Kernel read(DataMover& core) const {
    co_await core.cb_reserve_back(in, kWidth);
    read_block(core, x, row, 0, 1, kWidth, in);
    co_await core.noc_async_read_barrier();
    core.cb_push_back(in, kWidth);
  }

  Kernel compute(Compute& core) const {
    co_await core.cb_wait_front(in, kWidth);
    core.tile_regs_acquire();
    for (int tile = 0; tile < kWidth; ++tile) core.reduce_tile(Reduce::Max, Along::Rows, in, tile, 0);
    co_await pack(core, largest, 1);

    co_await core.cb_wait_front(largest, 1);
    core.tile_regs_acquire();
    for (int tile = 0; tile < kWidth; ++tile) {
      core.sub_tiles(in, largest, tile, 0, tile, Broadcast::Column);
      core.sfpu_tile("exp", tile);
    }
    co_await pack(core, powers, kWidth);

    co_await core.cb_wait_front(powers, kWidth);
    core.tile_regs_acquire();
    for (int tile = 0; tile < kWidth; ++tile) core.reduce_tile(Reduce::Sum, Along::Rows, powers, tile, 0);
    core.sfpu_tile("reciprocal", 0);
    co_await pack(core, scale, 1);

    co_await core.cb_wait_front(scale, 1);
    core.tile_regs_acquire();
    for (int tile = 0; tile < kWidth; ++tile) core.mul_tiles(powers, scale, tile, 0, tile, Broadcast::Column);
    co_await pack(core, out, kWidth);
  }

  Kernel write(DataMover& core) const { return write_block(core, y, row, 0, 1, kWidth, out); }
};

std::vector<Tensor> build(Program& program) {
  Softmax softmax{random_input(program, "x", 1024, 256),     program.output("y", 1024, 256),
                  program.circular_buffer("x", kWidth),      program.circular_buffer("largest", 1),
                  program.circular_buffer("powers", kWidth), program.circular_buffer("scale", 1),
                  program.circular_buffer("y", kWidth)};
  for (; softmax.row < softmax.x.height_tiles; ++softmax.row) {
    const LogicalCore core{softmax.row % 8, softmax.row / 8};
    start(program, core, softmax);
  }
  return {softmax.x, softmax.y};
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) { return example::run("row_softmax", argc, argv, example::build); }
