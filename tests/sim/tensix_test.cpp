// Circular buffers, semaphores, the compute pipeline and L1.
#include "support.h"

namespace tensim::sim::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr Bytes kTile{2048};
constexpr int kPages = 100;
constexpr LogicalCore kCore{0, 0};

Kernel produce(DataMover& core, CircularBuffer& buffer, Cycles each) {
  for (int page = 0; page < kPages; ++page) {
    co_await core.cb_reserve_back(buffer, 1);
    core.spend(each);
    core.cb_push_back(buffer, 1);
  }
}

Kernel consume(DataMover& core, CircularBuffer& buffer, Cycles each) {
  for (int page = 0; page < kPages; ++page) {
    co_await core.cb_wait_front(buffer, 1);
    core.spend(each);
    core.cb_pop_front(buffer, 1);
  }
}

RunStats run_pipe(int64_t pages, Cycles to_produce, Cycles to_consume) {
  Board board = bare();
  board.risc.buffer_call = Cycles();
  Chip chip(board);
  CircularBuffer& buffer = chip.circular_buffer(kCore, "pipe", pages, kTile);
  start(chip, kCore, Risc::Ncrisc, NocId::Noc0, produce, buffer, to_produce);
  start(chip, kCore, Risc::Brisc, NocId::Noc1, consume, buffer, to_consume);
  return chip.run();
}

const TimeSplit& split(const RunStats& stats, Risc risc) {
  return *stats.cores.at(0).riscs.at(static_cast<size_t>(risc));
}

TEST(CircularBuffer, OnePageMakesTheTwoEndsTakeTurnsAndTwoLetThemOverlap) {
  EXPECT_EQ(run_pipe(1, Cycles(300), Cycles(200)).duration, Cycles(kPages * 500));
  EXPECT_EQ(run_pipe(2, Cycles(300), Cycles(200)).duration, Cycles(kPages * 300 + 200));
}

TEST(CircularBuffer, TheFasterEndWaitsForTheSlower) {
  const RunStats slow_consumer = run_pipe(2, Cycles(100), Cycles(400));
  EXPECT_EQ(split(slow_consumer, Risc::Ncrisc).busy, Cycles(kPages * 100));
  EXPECT_NEAR(split(slow_consumer, Risc::Ncrisc).waiting_for_space.count, kPages * 300, 1000);
  const RunStats slow_producer = run_pipe(2, Cycles(400), Cycles(100));
  EXPECT_NEAR(split(slow_producer, Risc::Brisc).waiting_for_input.count, kPages * 300, 1000);
  EXPECT_EQ(split(slow_producer, Risc::Ncrisc).waiting_for_space, Cycles());
}

TEST(TimeSplit, ABarrierCountsAsWaitingForTheNoc) {
  const Board board = bare();
  Chip chip(board);
  start(chip, kCore, Risc::Brisc, NocId::Noc0, read_and_wait, NocAddress::in_dram(0), Bytes(1 << 20));
  const RunStats stats = chip.run();
  EXPECT_GT(split(stats, Risc::Brisc).waiting_for_noc / stats.duration, 0.9);
}

Kernel pop_too_many(DataMover& core, CircularBuffer& buffer) {
  core.cb_pop_front(buffer, 2);
  co_return;
}

TEST(CircularBuffer, PoppingWhatWasNeverPushedIsAnError) {
  const Board board = bare();
  Chip chip(board);
  start(chip, {2, 3}, Risc::Brisc, NocId::Noc0, pop_too_many, chip.circular_buffer({2, 3}, "in0", 4, kTile));
  EXPECT_EQ(error_of([&] { chip.run(); }), "core (2,3) pops 2 pages of buffer 'in0', but only 0 of its 4 are filled");
}

Kernel signal_then_wait(DataMover& core, Semaphore& semaphore, LogicalCore other, int64_t value) {
  core.noc_semaphore_inc(semaphore, other);
  co_await core.noc_semaphore_wait(semaphore, value);
}

TEST(Deadlock, IsAReportOfWhoWaitsForWhat) {
  const Board board = bare();
  Chip chip(board);
  Semaphore& ready = chip.semaphore("ready");
  start(chip, {0, 0}, Risc::Brisc, NocId::Noc0, signal_then_wait, ready, LogicalCore{1, 0}, 2);
  start(chip, {1, 0}, Risc::Brisc, NocId::Noc0, signal_then_wait, ready, LogicalCore{0, 0}, 1);
  start(chip, {2, 0}, Risc::Ncrisc, NocId::Noc0, produce, chip.circular_buffer({2, 0}, "in", 2, kTile), Cycles(1));
  EXPECT_EQ(error_of([&] { chip.run(); }),
            "deadlock:\n"
            "  core (0,0) BRISC waits for semaphore 'ready' to reach 2; it is at 1\n"
            "  core (2,0) NCRISC waits for 1 free page in buffer 'in', which has 0");
}

Kernel multiply(ComputeEngine& core, CircularBuffer& operands, int64_t depth) {
  for (int block = 0; block < kPages; ++block) {
    core.tile_regs_acquire();
    core.matmul_block(operands, operands, 2, 4, depth);
    core.pack_tiles(operands, 8);
  }
  co_return;
}

double cycles_per_product(ComputeMode mode, int64_t depth, Bytes tile) {
  const Board board = bare();
  Chip chip(board);
  ComputeEngine& engine = chip.compute_engine(kCore, mode);
  engine.thread().start(multiply(engine, chip.circular_buffer(kCore, "operands", 8, tile), depth));
  return chip.run().duration.count / static_cast<double>(kPages * 8 * depth);
}

// The data sheet gives 16 cycles for each phase of fidelity.
TEST(ComputeEngine, AMatmulOfSmallTilesRunsNearThePeakOfItsFidelity) {
  for (int phases = 1; phases <= 4; ++phases) {
    EXPECT_THAT(cycles_per_product({phases}, 32, Bytes(576)),
                AllOf(::testing::Ge(16 * phases), ::testing::Le(16 * phases + 4)));
  }
}

TEST(ComputeEngine, LargeTilesAreLimitedByUnpacking) {
  EXPECT_GT(cycles_per_product({1}, 32, Bytes(4096)), 4096.0 / 80);
}

TEST(ComputeEngine, HalvesOfDstLetPackingOverlapMath) {
  const double halves = cycles_per_product({.fidelity_phases = 4}, 1, kTile);
  EXPECT_GT(cycles_per_product({.fidelity_phases = 4, .dst_full_sync = true}, 1, kTile), halves + 32);
}

TEST(L1Map, BuffersGrowUpAndTensorsDownUntilTheyMeet) {
  const Board board = bare();
  L1Map l1(board);
  l1.add_buffer("in0", Bytes(1000));
  l1.add_buffer("in1", Bytes(600'000));
  l1.add_tensor("x", Bytes(700'000));
  EXPECT_EQ(l1.occupants()[1].address, Bytes(105'824 + 1008));
  EXPECT_EQ(l1.occupants()[2].address, Bytes(1'499'136 - 700'000));
  EXPECT_FALSE(l1.overflows());
  l1.add_tensor("y", Bytes(100'000));
  EXPECT_TRUE(l1.overflows());
  EXPECT_THAT(l1.describe(), AllOf(HasSubstr("needs 1,401,008 B of L1, and 1,393,312 B are free"),
                                   HasSubstr("buffer in1"), HasSubstr("tensor y")));
}

}  // namespace
}  // namespace tensim::sim::test
