// The calls that no example makes.
#include <gmock/gmock.h>
#include <tensim/kernel.h>

namespace tensim::kernel {
namespace {

struct CopyAndTranspose {
  Tensor x, y;
  CircularBuffer in, out;

  Kernel move(DataMover& core) const {
    co_await core.cb_reserve_back(in, 1);
    core.noc_async_read_tile(0, x, in);
    co_await core.noc_async_read_barrier();
    core.cb_push_back(in, 1);
    co_await core.cb_wait_front(out, 2);
    for (const int page : {0, 1}) core.noc_async_write_tile(page, y, out, page);
    co_await core.noc_async_write_barrier();
  }

  Kernel compute(Compute& core) const {
    co_await core.cb_wait_front(in, 1);
    core.tile_regs_acquire();
    core.copy_tile(in, 0, 0);
    core.transpose_tile(in, 0, 1);
    co_await core.cb_reserve_back(out, 2);
    core.pack_tiles(out, 2);
    core.cb_push_back(out, 2);
  }
};

TEST(Values, ATileIsCopiedAndTransposed) {
  std::vector<float> tile(1024);
  tile[3 * 32 + 7] = 5;
  Program program("test");
  const CopyAndTranspose plan{program.input("x", 32, 32, tile), program.output("y", 64, 32),
                              program.circular_buffer("in", 1), program.circular_buffer("out", 2)};
  program.reader({0, 0}, std::bind_front(&CopyAndTranspose::move, plan));
  program.compute({0, 0}, std::bind_front(&CopyAndTranspose::compute, plan));
  program.run();
  tile.resize(2048);
  tile[(32 + 7) * 32 + 3] = 5;
  EXPECT_EQ(program.values(plan.y), tile);
}

}  // namespace
}  // namespace tensim::kernel
