// Skipping ahead in a long loop gives the full simulation's answer, within 1%.
#include "kernels/core/skip_ahead.h"

#include <gmock/gmock.h>

#include "generated/all_ops.h"
#include "kernels/core/op_types.h"
#include "kernels/core/workload.h"
#include "tests/kernels/long_ops.h"

namespace tensim::kernels::testing {
namespace {

double ratio(auto skipping, auto full) { return (static_cast<double>(skipping) + 1) / (static_cast<double>(full) + 1); }

// The mean, over the processors, of the greatest error in a part of their time, as a share of the op's.
double split_error(const sim::RunStats& fast, const sim::RunStats& full) {
  double sum = 0;
  int processors = 0;
  for (size_t core = 0; core < full.cores.size(); ++core) {
    for (size_t risc = 0; risc < sim::kRiscCount; ++risc) {
      const std::optional<sim::TimeSplit>& expected = full.cores[core].riscs.at(risc);
      if (!expected) continue;
      const sim::TimeSplit split = fast.cores.at(core).riscs.at(risc).value();
      const Cycles parts = split.busy + split.waiting_for_input + split.waiting_for_space + split.waiting_for_noc;
      EXPECT_NEAR(parts.count, (split.end - split.start).count, 1);
      double worst = 0;
      for (const auto part : {&sim::TimeSplit::busy, &sim::TimeSplit::waiting_for_input,
                              &sim::TimeSplit::waiting_for_space, &sim::TimeSplit::waiting_for_noc})
        worst = std::max(worst, std::abs((split.*part - (*expected).*part) / full.duration));
      sum += worst;
      ++processors;
    }
  }
  return sum / processors;
}

void expect_alike(const sim::RunStats& fast, const sim::RunStats& full) {
  EXPECT_NEAR(fast.duration / full.duration, 1, 0.01);
  EXPECT_NEAR(ratio(fast.transfers, full.transfers), 1, 0.01);
  EXPECT_NEAR(ratio(fast.dram_read.count, full.dram_read.count), 1, 0.01);
  EXPECT_NEAR(ratio(fast.dram_written.count, full.dram_written.count), 1, 0.01);
  EXPECT_NEAR(ratio(fast.tiles.matmul, full.tiles.matmul), 1, 0.01);
  EXPECT_NEAR(ratio(fast.tiles.packed, full.tiles.packed), 1, 0.01);
  EXPECT_NEAR(fast.busiest_bank / fast.duration, full.busiest_bank / full.duration, 0.02);
  EXPECT_NEAR(fast.busiest_link / fast.duration, full.busiest_link / full.duration, 0.04);
  EXPECT_LT(split_error(fast, full), 0.05);
}

// SKIP_SEEDS=N tries that many sets of ops, on each chip by turns.
TEST(SkipAhead, StaysWithinOnePercentOfTheFullSimulationOnGeneratedOps) {
  const char* const seeds = std::getenv("SKIP_SEEDS");
  for (int seed = 1; seed <= (seeds != nullptr ? std::stoi(seeds) : 2); ++seed) {
    const sim::Board& on = board(seed % 2 == 1 ? "n150" : "p150");
    std::mt19937 random(seed);
    int skipped = 0;
    for (const Example& example : long_ops(random, 4)) {
      for (const DeviceOp& op : example.launches(on)) {
        SCOPED_TRACE(
            fmt::format("seed {}, {}: {} of {}", seed, example.name, op_name(op), to_string(op.inputs[0].shape)));
        Loops loops;
        Workload whole(op, on, &loops);
        type_of(op).build(whole);
        const std::optional<sim::RunStats> fast = skip_ahead(loops, [&](Loops cut) {
          Workload part(op, on, &cut);
          type_of(op).build(part);
          return part.run();
        });
        if (!fast) continue;
        ++skipped;
        expect_alike(*fast, whole.run());
      }
    }
    EXPECT_GE(skipped, 8) << "with seed " << seed;
  }
}

// Readers, writers and compute kernels must agree on what is left of a loop, and so must cores that wait for each
// other.
TEST(SkipAhead, EveryKernelEndsWithItsLoopsCutShort) {
  const sim::Board& on = board("n150");
  for (const Example& example : all_examples()) {
    for (const DeviceOp& op : example.launches(on)) {
      Loops cut({2, 5}, {2, 5});
      Workload part(op, on, &cut);
      type_of(op).build(part);
      if (std::max(cut.turns(Nesting::Outer), cut.turns(Nesting::Inner)) < 2) continue;
      EXPECT_NO_THROW(part.run()) << example.name << ": " << op_name(op);
    }
  }
}

TEST(SkipAhead, TenTimesTheLoopCostsFewMoreTransfersAndIsNeverFaster) {
  const auto simulated = [](int64_t height) {
    const TensorSpec x = tiles({height, 4096});
    const DeviceOp op(Unary{{{UnaryFunction::Gelu}}}, {x}, {x});
    Loops loops;
    Workload whole(op, board("n150"), &loops);
    type_of(op).build(whole);
    int64_t transfers = 0;
    const auto run = [&](Loops cut) {
      Workload part(op, board("n150"), &cut);
      type_of(op).build(part);
      sim::RunStats stats = part.run();
      transfers += stats.transfers;
      return stats;
    };
    const Cycles duration = skip_ahead(loops, run).value().duration;
    return std::pair(duration, transfers);
  };
  const auto [duration, transfers] = simulated(320'000);
  EXPECT_GT(simulated(323'200).first, duration);
  const auto [longer, more] = simulated(3'200'000);
  EXPECT_NEAR(longer / duration, 10, 0.1);
  EXPECT_LT(more, 3 * transfers);
}

TEST(SkipAhead, LeavesShortOpsAlone) {
  const DeviceOp op = matmul_launch(512, 1024, 1024);
  EXPECT_EQ(simulate(op, board("n150")).duration, simulate(op, board("n150"), {.skip_ahead = false}).duration);
}

}  // namespace
}  // namespace tensim::kernels::testing
