// A timeline is recorded apart from a run's totals, so each checks the other.
#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/core/ops.h"
#include "sim/noc/torus.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {
namespace {

void expect_same_cores(const sim::Timeline& timeline, const sim::RunStats& stats) {
  const double whole = timeline.steps.end().count;
  for (const sim::CoreStats& ran : stats.cores) {
    const sim::CoreTimeline& core = *std::ranges::find(timeline.cores, ran.core, &sim::CoreTimeline::core);
    for (size_t risc = 0; risc < core.lanes.size(); ++risc) {
      ASSERT_EQ(core.lanes[risc].has_value(), ran.riscs[risc].has_value());
      if (!core.lanes[risc]) continue;
      const sim::Lane& lane = *core.lanes[risc];
      EXPECT_NEAR(lane.waiting[0].mean() * whole, ran.riscs[risc]->waiting_for_input.count, whole * 1e-3);
      EXPECT_NEAR(lane.waiting[1].mean() * whole, ran.riscs[risc]->waiting_for_space.count, whole * 1e-3);
      EXPECT_NEAR((lane.waiting[2].mean() + lane.waiting[3].mean()) * whole, ran.riscs[risc]->waiting_for_noc.count,
                  whole * 1e-3);
      Cycles busy = lane.end - lane.start;
      for (const sim::Wait& wait : lane.waits) busy = busy - (wait.end - wait.start);
      EXPECT_NEAR(busy.count, core.detailed ? ran.riscs[risc]->busy.count : (lane.end - lane.start).count, 0.01);
    }
    for (const sim::BufferTimeline& buffer : core.buffers) {
      for (const sim::BufferLevel& level : buffer.levels)
        ASSERT_TRUE(level.filled >= 0 && level.filled <= buffer.pages) << buffer.name;
    }
  }
}

void expect_same_traffic(const sim::Timeline& timeline, const sim::RunStats& stats, const sim::Board& board) {
  const double whole = timeline.steps.end().count;
  double link = 0;
  double bank = 0;
  for (const sim::Load& load : timeline.links) link = std::max(link, load.mean());
  for (size_t index = 0; index < board.dram.banks.size(); ++index)
    bank = std::max(bank, timeline.bank_reads[index].mean() + timeline.bank_writes[index].mean());
  EXPECT_NEAR(link * whole, stats.busiest_link.count, whole * 0.01);
  EXPECT_NEAR(bank * whole, stats.busiest_bank.count, whole * 0.01);
  EXPECT_EQ(std::ssize(timeline.transfers), stats.transfers);
  const sim::Torus torus(board.noc_size);
  Bytes from_dram;
  for (const sim::Transfer& transfer : timeline.transfers) {
    if (board.tile(torus.place_of(transfer.links[0]).at).kind == sim::TileKind::Dram) from_dram += transfer.size;
  }
  EXPECT_EQ(from_dram, stats.dram_read);
}

TEST(Timeline, AddsUpToTheRunsTotalsAndDoesNotChangeThem) {
  const sim::Board board = sim::load_board("n150");
  for (const Example& example : all_examples()) {
    for (const DeviceOp& op : example.launches(board)) {
      SCOPED_TRACE(example.name + ", " + op_name(op));
      const sim::RunStats stats = simulate(op, board);
      const auto slowest = static_cast<int>(std::ranges::find(stats.chips, stats.duration, &sim::ChipStats::duration) -
                                            stats.chips.begin());
      const sim::Timeline timeline =
          record(op, board, {{stats.duration * 0.05, 50}, {stats.cores.at(0).core}, /*transfers=*/true, slowest});
      ASSERT_EQ(timeline.duration, stats.duration);
      expect_same_cores(timeline, stats);
      expect_same_traffic(timeline, stats, board);
    }
  }
}

TEST(Timeline, SplitsASpanBetweenItsSteps) {
  sim::Load load;
  load.add(Cycles(5), Cycles(22), {Cycles(10), 3});
  load.add(Cycles(28), Cycles(99), {Cycles(10), 3});
  EXPECT_EQ(load.shares, (std::vector<float>{0.5, 1, 0.4}));
}

}  // namespace
}  // namespace tensim::kernels::testing
