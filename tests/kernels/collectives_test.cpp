#include <gtest/gtest.h>

#include "kernels/collectives/all_gather/op.h"
#include "kernels/collectives/point_to_point/op.h"
#include "tests/kernels/specs.h"

namespace tensim::kernels::testing {
namespace {

sim::RunStats gather(ChipGroup group, int64_t height = 1024) {
  return simulate({AllGather{group, 0}, {tiles({1, height, 1024})}, {tiles({group.chips(), height, 1024})}},
                  board("galaxy"));
}

TEST(Collectives, TheLastLinkOfALineCarriesAllOtherPartsAndARingHalvesThat) {
  // A packet of two tiles is 4,144 B with its header, and three frames add 150 B. The link takes 12.5 B a cycle.
  const double part = 512 * (4144 + 150) / 12.5;
  const sim::RunStats line = gather({{1, 8}});
  EXPECT_NEAR(line.chips[6].ethernet[1].count, 7 * part, 0.01 * 7 * part);
  EXPECT_NEAR(line.chips[0].ethernet[1].count, part, 0.01 * part);
  EXPECT_EQ(line.chips[0].ethernet[0], Cycles());
  EXPECT_GT(line.duration.count, 7 * part);
  const sim::RunStats ring = gather({{1, 8}, 1, 1, true});
  EXPECT_EQ(ring.chips.size(), 8);
  EXPECT_NEAR(ring.chips[3].ethernet[0].count, 3.5 * part, 0.01 * 3.5 * part);
  EXPECT_LT(ring.duration, line.duration * 0.75);
}

TEST(Collectives, MoreLinksHelpLargeTensorsAndEachHopDelaysSmallOnes) {
  EXPECT_LT(gather({{1, 4}, 1, 2}).duration, gather({{1, 4}}).duration * 0.6);
  const auto send = [](int to) {
    return simulate({PointToPoint{{{1, 8}}, {0}, {to}}, {tiles({32, 32})}, {tiles({32, 32})}}, board("galaxy"));
  };
  EXPECT_GT(send(7).duration, board("galaxy").ethernet.latency * 7);
  EXPECT_LT(send(1).chips[1].ethernet[1], send(7).chips[1].ethernet[1]);
}

}  // namespace
}  // namespace tensim::kernels::testing
