// Every core looks for its number among the users', and its SFPU then waits for the seed to take hold.

#include "kernels/core/program.h"
#include "kernels/reduction/manual_seed/op.h"

namespace tensim::kernels {
namespace {

Kernel find_seed(DataMover& core, Program& program, CircularBuffer& seed) {
  for (size_t place = 0; place < program.op().inputs.size(); ++place) {
    program.input(place).read(core, 0);
    co_await core.noc_async_read_barrier();
  }
  core.spend(program.step("element_compare") * program.input().spec().dim(-1));
  core.cb_push_back(seed, 1);
}

Kernel set_seed(ComputeEngine& core, CircularBuffer& seed, Cycles wait) {
  co_await core.cb_wait_front(seed, 1);
  core.copy_tiles(seed, 1);
  core.sfpu_tiles(wait, 1);
}

}  // namespace

void build(const ManualSeed& params, Program& program) {
  for (const Share& share : split_work(params.cores, program.grid(), CoreOrder::AlongRows)) {
    CircularBuffer& seed = program.buffer(share.core, "seed", 1, Bytes(16));
    program.reader(share.core, find_seed, program, seed);
    program.compute(share.core, set_seed, seed, program.step("seed_wait"));
  }
}

}  // namespace tensim::kernels
