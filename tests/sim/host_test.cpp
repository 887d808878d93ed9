// Dispatch and PCIe.
#include "sim/board/dispatch.h"
#include "sim/board/pcie.h"
#include "support.h"

namespace tensim::sim::test {
namespace {

double period_ns(const Board& board, QueuedOp op, bool traced) {
  const std::vector<Launch> launches = dispatch(board, std::vector(100, op), traced);
  return launches[99].start_ns - launches[98].start_ns;
}

TEST(Dispatch, WithoutTraceTheHostPacesShortOpsAndStaysAheadOfLongOnes) {
  const Board board = load_board("n150");
  EXPECT_NEAR(period_ns(board, {3000, 64}, false), board.dispatch.host_enqueue_ns, 1e-3);
  EXPECT_NEAR(period_ns(board, {100'000, 64}, false), 100'000 + 650, 1e-3);
}

TEST(Dispatch, ATraceLeavesOnlyTheGapOnTheChip) {
  EXPECT_NEAR(period_ns(load_board("n150"), {3000, 64}, true), 3650, 1e-3);
}

// tt-metal's pgm_dispatch results for empty kernels with one runtime argument on every core.
TEST(Dispatch, TheDispatcherPacesATraceOfEmptyOps) {
  EXPECT_NEAR(period_ns(load_board("n150"), {0, 64}, true), 3100, 100);
  EXPECT_NEAR(period_ns(load_board("p150"), {0, 110}, true), 4520, 100);
}

TEST(Dispatch, ALongOpHidesThePreparationOfShortOnesAfterIt) {
  const std::vector<QueuedOp> ops = {{100'000, 110}, {500, 110}, {500, 110}};
  EXPECT_NEAR(dispatch(load_board("p150"), ops, true).back().gap_ns, 550, 1e-3);
}

TEST(Pcie, ALargeUploadRunsAtThePublishedRateUnlessDramIsSlower) {
  Board board = load_board("n150");
  const auto gb_per_s = [&] { return 1e9 / pcie_transfer_ns(board, Bytes(1'000'000'000), PcieDirection::ToDevice); };
  EXPECT_NEAR(gb_per_s(), 21.2, 0.1);
  board.dram.bank_gb_per_s = 1;
  EXPECT_LT(gb_per_s(), 12);
}

}  // namespace
}  // namespace tensim::sim::test
