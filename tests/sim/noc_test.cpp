#include <random>

#include "support.h"

namespace tensim::sim::test {
namespace {

constexpr Bytes kLarge{1 << 20};
constexpr double kAlone = (1 << 20) / 32.0;  // One 32 B flit a cycle.

struct Flow {
  LogicalCore from;
  LogicalCore to;
  NocId noc = NocId::Noc0;
};

double cycles_for(const std::vector<Flow>& flows, Bytes size = kLarge, const Board& board = bare()) {
  Chip chip(board);
  for (const Flow& flow : flows) {
    start(chip, flow.from, flow.noc == NocId::Noc0 ? Risc::Ncrisc : Risc::Brisc, flow.noc, write_and_wait,
          NocAddress::in_l1(board.position(flow.to)), size);
  }
  return chip.run().duration.count;
}

TEST(Torus, Noc0GoesRightThenDownAndNoc1UpThenLeft) {
  const Torus torus({10, 12});
  const auto links = [&](NocId noc, NocCoord from, NocCoord to) {
    Route route;
    torus.route(noc, from, to, route);
    std::vector<int> crossed;
    for (int step = 1; step <= route.hops(); ++step) crossed.push_back(Torus::link_of(route.steps[step]));
    return crossed;
  };
  using enum NocId;
  EXPECT_THAT(links(Noc0, {9, 11}, {1, 0}),
              ::testing::ElementsAre(torus.link(Noc0, Torus::AlongX, {9, 11}), torus.link(Noc0, Torus::AlongX, {0, 11}),
                                     torus.link(Noc0, Torus::AlongY, {1, 11})));
  EXPECT_THAT(links(Noc1, {1, 0}, {9, 11}),
              ::testing::ElementsAre(torus.link(Noc1, Torus::AlongY, {1, 0}), torus.link(Noc1, Torus::AlongX, {1, 11}),
                                     torus.link(Noc1, Torus::AlongX, {0, 11})));
}

TEST(Noc, AFlowOnItsOwnRunsAtAFlitACycle) { EXPECT_NEAR(cycles_for({{{0, 0}, {2, 0}}}), kAlone, 0.05 * kAlone); }

TEST(Noc, TwoFlowsOnOneLinkShareIt) {
  EXPECT_NEAR(cycles_for({{{0, 0}, {2, 0}}, {{1, 0}, {3, 0}}}), 2 * kAlone, 0.1 * 2 * kAlone);
}

TEST(Noc, FlowsOnOtherLinksOrOnTheOtherNocDoNotMeet) {
  const double alone = cycles_for({{{0, 0}, {2, 0}}});
  EXPECT_DOUBLE_EQ(cycles_for({{{0, 0}, {2, 0}}, {{1, 1}, {3, 1}}}), alone);
  EXPECT_DOUBLE_EQ(cycles_for({{{0, 0}, {2, 0}}, {{1, 0}, {3, 0}, NocId::Noc1}}), alone);
}

// The acknowledgement carries on round each ring that the write entered.
TEST(Noc, ARoundTripDependsOnTheRingsUsedAndNotOnTheDistance) {
  const auto trip = [](LogicalCore to) { return cycles_for({{{0, 0}, to}}, Bytes(64)); };
  EXPECT_DOUBLE_EQ(trip({1, 0}), trip({7, 0}));
  EXPECT_NEAR(trip({1, 1}) - trip({1, 0}), 12 * 9, 1e-6);
}

Kernel multicast_and_wait(DataMover& core, CoreRange receivers, Semaphore& flag) {
  core.noc_async_write_multicast(receivers, kLarge, /*linked=*/true);
  core.noc_semaphore_set_multicast(flag, receivers);
  co_await core.noc_async_write_barrier();
}

Kernel wait_for(DataMover& core, Semaphore& flag, int64_t value) { co_await core.noc_semaphore_wait(flag, value); }

TEST(Noc, AMulticastCrossesEachLinkOnceAndItsFlagFollowsTheData) {
  Board board = bare();
  board.noc.multicast_ack = Cycles();
  Chip chip(board);
  Semaphore& flag = chip.semaphore("valid");
  start(chip, {0, 0}, Risc::Brisc, NocId::Noc0, multicast_and_wait, CoreRange{{0, 0}, {7, 7}}, flag);
  start(chip, {7, 7}, Risc::Brisc, NocId::Noc0, wait_for, flag, 1);
  for (const CoreStats& core : chip.run().cores) EXPECT_NEAR(core.riscs[0]->end.count, kAlone, 0.05 * kAlone);
}

TEST(Noc, MulticastsToTheSameCoresTakeTurns) {
  Board board = bare();
  board.noc.multicast_ack = Cycles();
  Chip chip(board);
  Semaphore& flag = chip.semaphore("valid");
  for (int x = 0; x < 3; ++x)
    start(chip, {x, 0}, Risc::Brisc, NocId::Noc0, multicast_and_wait, CoreRange{{0, 0}, {7, 0}}, flag);
  EXPECT_NEAR(chip.run().duration.count, 3 * kAlone, 0.05 * 3 * kAlone);
}

TEST(Dram, ReadsAndWritesShareABanksBandwidth) {
  const Board board = bare();
  Chip chip(board);
  start(chip, {0, 0}, Risc::Ncrisc, NocId::Noc0, read_and_wait, NocAddress::in_dram(0), kLarge);
  start(chip, {1, 1}, Risc::Brisc, NocId::Noc1, write_and_wait, NocAddress::in_dram(0), kLarge);
  const RunStats stats = chip.run();
  const double gb_per_s = 2.0 * static_cast<double>(kLarge.count) / board.to_ns(stats.duration);
  EXPECT_THAT(gb_per_s, ::testing::AllOf(::testing::Gt(20), ::testing::Lt(24)));
  EXPECT_EQ(stats.dram_read, kLarge);
  EXPECT_EQ(stats.dram_written, kLarge);
}

Kernel random_traffic(DataMover& core, const Board& board, unsigned seed) {
  std::minstd_rand random(seed);
  const auto below = [&](int64_t limit) { return static_cast<int>(random() % limit); };
  for (int i = 0; i < 60; ++i) {
    const LogicalCore other{below(board.grid.x), below(board.grid.y)};
    const NocAddress address =
        below(2) == 0 ? core.l1_of(other) : NocAddress::in_dram(below(std::ssize(board.dram.banks)));
    const Bytes size(1 + below(20'000));
    const int choice = below(16);
    if (choice < 7) core.noc_async_read(address, size);
    if (choice >= 7 && choice < 14) core.noc_async_write(address, size);
    if (choice == 14) core.noc_async_write_multicast({{0, 0}, other}, size, /*linked=*/false, /*include_self=*/true);
    if (choice == 15) co_await core.noc_async_writes_flushed();
  }
  co_await core.noc_async_read_barrier();
  co_await core.noc_async_write_barrier();
}

RunStats run_random_traffic(const Board& board, unsigned seed) {
  Chip chip(board);
  for (int i = 0; i < 2 * board.grid.cores(); ++i) {
    start(chip, {i / 2 % board.grid.x, i / 2 / board.grid.x}, static_cast<Risc>(i % 2), static_cast<NocId>(i % 2),
          random_traffic, board, seed * 1000 + i);
  }
  return chip.run();
}

TEST(Noc, HeavyRandomTrafficAlwaysDrainsAndRepeatsExactly) {
  for (const char* name : {"n150", "p150"}) {
    const Board board = bare(name);
    for (unsigned seed = 1; seed <= 4; ++seed) {
      const RunStats stats = run_random_traffic(board, seed);
      EXPECT_GE(stats.duration, std::max(stats.busiest_link, stats.busiest_bank));
      EXPECT_EQ(run_random_traffic(board, seed).duration, stats.duration);
    }
  }
}

}  // namespace
}  // namespace tensim::sim::test
