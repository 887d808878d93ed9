// sum = a + b. Each core takes an equal run of tiles, one at a time.
#include "example.h"

namespace example {
namespace {

struct Add {
  Tensor a, b, sum;
  CircularBuffer in_a, in_b, out;
  int first = 0;
  int end = 0;

  Kernel read(DataMover& core) const {
    for (int page = first; page < end; ++page) {
      co_await core.cb_reserve_back(in_a, 1);
      co_await core.cb_reserve_back(in_b, 1);
      core.noc_async_read_tile(page, a, in_a);
      core.noc_async_read_tile(page, b, in_b);
      co_await core.noc_async_read_barrier();
      core.cb_push_back(in_a, 1);
      core.cb_push_back(in_b, 1);
    }
  }

  Kernel compute(Compute& core) const {
    for (int page = first; page < end; ++page) {
      co_await core.cb_wait_front(in_a, 1);
      co_await core.cb_wait_front(in_b, 1);
      core.tile_regs_acquire();
      core.add_tiles(in_a, in_b, 0, 0, 0);
      core.cb_pop_front(in_a, 1);
      core.cb_pop_front(in_b, 1);
      co_await pack(core, out, 1);
    }
  }

  Kernel write(DataMover& core) const {
    for (int page = first; page < end; ++page) co_await write_block(core, sum, 0, page, 1, 1, out);
  }
};

std::vector<Tensor> build(Program& program) {
  Add add{random_input(program, "a", 1024, 1024), random_input(program, "b", 1024, 1024),
          program.output("sum", 1024, 1024),      program.circular_buffer("a", 2),
          program.circular_buffer("b", 2),        program.circular_buffer("sum", 2)};
  const int cores = program.grid().cores();
  for (int index = 0; index < cores; ++index) {
    const LogicalCore core{index % program.grid().x, index / program.grid().x};
    add.first = add.sum.pages() * index / cores;
    add.end = add.sum.pages() * (index + 1) / cores;
    start(program, core, add);
  }
  return {add.a, add.b, add.sum};
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) { return example::run("vector_add", argc, argv, example::build); }
