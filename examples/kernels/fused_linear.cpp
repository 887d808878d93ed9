// y = gelu(x @ weight + bias), with nothing written to DRAM in between. Each core has one column of tiles.
#include "example.h"

namespace example {
namespace {

constexpr int kHeight = 4;  // All of x, in tiles.
constexpr int kDepth = 4;

struct Linear {
  Tensor x, weight, bias, y;
  CircularBuffer in_x, in_weight, in_bias, product, out;
  int column = 0;

  Kernel read(DataMover& core) const {
    co_await core.cb_reserve_back(in_bias, 1);
    core.noc_async_read_tile(column, bias, in_bias);
    for (int inner = 0; inner < x.width_tiles; inner += kDepth) {
      co_await core.cb_reserve_back(in_x, kHeight * kDepth);
      co_await core.cb_reserve_back(in_weight, kDepth);
      read_block(core, x, 0, inner, kHeight, kDepth, in_x);
      read_block(core, weight, inner, column, kDepth, 1, in_weight);
      co_await core.noc_async_read_barrier();
      core.cb_push_back(in_x, kHeight * kDepth);
      core.cb_push_back(in_weight, kDepth);
    }
    core.cb_push_back(in_bias, 1);
  }

  Kernel compute(Compute& core) const {
    core.tile_regs_acquire();
    for (int inner = 0; inner < x.width_tiles; inner += kDepth) {
      co_await core.cb_wait_front(in_x, kHeight * kDepth);
      co_await core.cb_wait_front(in_weight, kDepth);
      core.matmul_block(in_x, in_weight, kHeight, 1, kDepth);
      core.cb_pop_front(in_x, kHeight * kDepth);
      core.cb_pop_front(in_weight, kDepth);
    }
    // The matrix unit takes its operands from L1, so the product goes there to meet the bias.
    co_await pack(core, product, kHeight);

    co_await core.cb_wait_front(product, kHeight);
    co_await core.cb_wait_front(in_bias, 1);
    core.tile_regs_acquire();
    for (int tile = 0; tile < kHeight; ++tile) {
      core.add_tiles(product, in_bias, tile, 0, tile, Broadcast::Row);
      core.sfpu_tile("gelu", tile);
    }
    co_await pack(core, out, kHeight);
  }

  Kernel write(DataMover& core) const { return write_block(core, y, 0, column, kHeight, 1, out); }
};

std::vector<Tensor> build(Program& program) {
  Linear linear{random_input(program, "x", 128, 512),
                random_input(program, "weight", 512, 1024),
                random_input(program, "bias", 1, 1024),
                program.output("y", 128, 1024),
                program.circular_buffer("x", 2 * kHeight * kDepth),
                program.circular_buffer("weight", 2 * kDepth),
                program.circular_buffer("bias", 1),
                program.circular_buffer("product", kHeight),
                program.circular_buffer("y", kHeight)};
  for (; linear.column < linear.y.width_tiles; ++linear.column) {
    const LogicalCore core{linear.column % 8, linear.column / 8};
    start(program, core, linear);
  }
  return {linear.x, linear.weight, linear.bias, linear.y};
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) { return example::run("fused_linear", argc, argv, example::build); }
