// product = a @ b on 4 x 4 cores, each with one block of it.
// The first core of a row reads a's blocks for that row, and the first of a column b's. Each multicasts them.
#include "example.h"

namespace example {
namespace {

constexpr int kCores = 4;
constexpr int kHeight = 2;  // Of a core's block, in tiles. It fills Dst.
constexpr int kWidth = 4;
constexpr int kDepth = 4;

struct Operand {
  Tensor tensor;
  CircularBuffer buffer;
  Semaphore ready, sent;

  // The receivers say when they have room, so the slowest paces them all.
  Kernel share(DataMover& core, CoreRange group, int row, int column, int height, int width) const {
    co_await core.cb_reserve_back(buffer, height * width);
    if (core.core() == group.first) {
      read_block(core, tensor, row, column, height, width, buffer);
      co_await core.noc_async_read_barrier();
      co_await core.noc_semaphore_wait(ready, kCores - 1);
      core.noc_async_write_multicast(buffer, height * width, group);
      co_await core.noc_async_writes_flushed();
      core.noc_semaphore_inc_multicast(sent, group);
    } else {
      core.noc_semaphore_inc(ready, group.first);
      co_await core.noc_semaphore_wait(sent, 1);
    }
    core.cb_push_back(buffer, height * width);
  }
};

struct Matmul {
  Operand a, b;
  Tensor product;
  CircularBuffer out;

  Kernel read(DataMover& core) const {
    const int y = core.core().y;
    for (int inner = 0; inner < a.tensor.width_tiles; inner += kDepth)
      co_await a.share(core, {{0, y}, {kCores - 1, y}}, y * kHeight, inner, kHeight, kDepth);
  }

  Kernel compute(Compute& core) const {
    core.tile_regs_acquire();
    for (int inner = 0; inner < a.tensor.width_tiles; inner += kDepth) {
      co_await core.cb_wait_front(a.buffer, kHeight * kDepth);
      co_await core.cb_wait_front(b.buffer, kDepth * kWidth);
      core.matmul_block(a.buffer, b.buffer, kHeight, kWidth, kDepth);
      core.cb_pop_front(a.buffer, kHeight * kDepth);
      core.cb_pop_front(b.buffer, kDepth * kWidth);
    }
    co_await pack(core, out, kHeight * kWidth);
  }

  // The other NoC is free until the end, so b travels on it.
  Kernel write(DataMover& core) const {
    const auto [x, y] = core.core();
    for (int inner = 0; inner < a.tensor.width_tiles; inner += kDepth)
      co_await b.share(core, {{x, 0}, {x, kCores - 1}}, inner, x * kWidth, kDepth, kWidth);
    co_await write_block(core, product, y * kHeight, x * kWidth, kHeight, kWidth, out);
  }
};

std::vector<Tensor> build(Program& program) {
  const auto operand = [&](const std::string& name, int rows, int columns, int block) {
    return Operand{random_input(program, name, rows, columns), program.circular_buffer(name, 2 * block),
                   program.semaphore(name + " ready"), program.semaphore(name + " sent")};
  };
  const Matmul matmul{operand("a", 256, 1024, kHeight * kDepth), operand("b", 1024, 512, kDepth * kWidth),
                      program.output("product", 256, 512), program.circular_buffer("product", kHeight * kWidth)};
  for (int index = 0; index < kCores * kCores; ++index) {
    const LogicalCore core{index % kCores, index / kCores};
    start(program, core, matmul);
  }
  return {matmul.a.tensor, matmul.b.tensor, matmul.product};
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) { return example::run("multicast_matmul", argc, argv, example::build); }
