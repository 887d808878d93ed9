// Skipping ahead in a periodic loop gives the full simulation's answer, within 1%.
#include <gmock/gmock.h>

#include "generated/all_ops.h"
#include "tests/kernels/specs.h"

namespace tensim::kernels::testing {
namespace {

std::vector<DeviceOp> long_ops() {
  const Shape large = {10'000, 7000};
  const Shape narrow = {401'408, 3};
  return {matmul_launch(8192, 8192, 4096),
          matmul_launch(32'768, 1024, 4096),
          matmul_launch(32, 14'336, 4096),
          matmul_launch(544, 2048, 65'536),
          {Unary{{{UnaryFunction::Gelu}}}, {tiles(large)}, {tiles(large)}},
          {Binary{BinaryFunction::Multiply}, {tiles(large), tiles({1, 7000})}, {tiles(large)}},
          {Reshape{}, {tiles({544, 65'536})}, {tiles({32, 17, 65'536})}},
          {Untilize{}, {tiles(narrow)}, {rows(narrow)}},
          {Tilize{}, {rows(narrow)}, {tiles(narrow)}},
          {ToMemory{}, {rows(narrow)}, {by_height(rows(narrow), {8, 8})}}};
}

double ratio(auto skipping, auto full) { return (static_cast<double>(skipping) + 1) / (static_cast<double>(full) + 1); }

TEST(SkipAhead, StaysWithinOnePercentOfTheFullSimulation) {
  for (const char* name : {"n150", "p150"}) {
    int skipped = 0;
    for (const DeviceOp& op : long_ops()) {
      SCOPED_TRACE(op_name(op) + " of " + to_string(op.inputs[0].shape) + " on " + name);
      const sim::RunStats full = simulate(op, board(name), {.skip_ahead = false});
      const sim::RunStats fast = simulate(op, board(name));
      skipped += fast.duration != full.duration;
      EXPECT_NEAR(fast.duration / full.duration, 1, 0.01);
      EXPECT_NEAR(ratio(fast.transfers, full.transfers), 1, 0.01);
      EXPECT_NEAR(ratio(fast.dram_read.count, full.dram_read.count), 1, 0.01);
      EXPECT_NEAR(ratio(fast.dram_written.count, full.dram_written.count), 1, 0.01);
      EXPECT_NEAR(ratio(fast.tiles.matmul, full.tiles.matmul), 1, 0.01);
      EXPECT_NEAR(ratio(fast.tiles.packed, full.tiles.packed), 1, 0.01);
      EXPECT_NEAR(fast.busiest_bank / full.busiest_bank, 1, 0.02);
    }
    EXPECT_GE(skipped, 5) << "of the ops on " << name;
  }
}

TEST(SkipAhead, LeavesShortOpsAlone) {
  const DeviceOp op = matmul_launch(512, 1024, 1024);
  EXPECT_EQ(simulate(op, board("n150")).duration, simulate(op, board("n150"), {.skip_ahead = false}).duration);
}

}  // namespace
}  // namespace tensim::kernels::testing
