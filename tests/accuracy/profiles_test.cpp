// Whole device profiles. A row that is not modelled counts as taking no time.
#include <fmt/core.h>

#include "analysis/compare/compare.h"
#include "published.h"

namespace tensim::accuracy {
namespace {

void expect_errors(const std::string& file, const std::string& board_name, double most_per_op) {
  const analysis::Comparison comparison =
      analysis::compare_rows(data_path(fmt::format("profiles/{}.csv", file)), {.board = board(board_name)});
  const analysis::ErrorSums sums = analysis::accuracy(comparison).with_unmodelled;
  fmt::print("{}: {} rows, error per op {:.1f}%, total {:+.1f}%\n", file, sums.rows, 100 * *sums.per_op_error(),
             100 * *sums.total_error());
  EXPECT_LE(*sums.per_op_error(), most_per_op);
  EXPECT_LE(std::abs(*sums.total_error()), 0.05);
  for (const runtime::Simulation& simulation : comparison.profile.simulations)
    EXPECT_TRUE(simulation.checked_against_silicon) << simulation.name << ' ' << simulation.detail;
}

constexpr std::string_view kFolder = "profiles";
using Profiles = Needing<kFolder>;

TEST_F(Profiles, ClipOnWormhole) { expect_errors("wh_clip_encoder_2", "n150", 0.10); }
TEST_F(Profiles, ClipOnBlackhole) { expect_errors("bh_64_clip_encoder_1", "p150", 0.10); }
TEST_F(Profiles, DeepLabV3) { expect_errors("bh_p100_dlv3", "p100a", 0.10); }
TEST_F(Profiles, DeepSeekOnEightChips) { expect_errors("bh_8xp150_deepseek_v3_d_p", "p150x8", 0.10); }

TEST_F(Profiles, CausalRingAttentionTakesTwiceAsLongOnTheLaterChips) {
  Score score("ring attention, by chip");
  for (const analysis::ComparedRow& row :
       analysis::compare_rows(data_path("profiles/bh_8xp150_deepseek_v3_d_p.csv"), {}).rows) {
    if (row.name == "RingJointSDPA") score.add(std::to_string(row.chip), *row.simulated_ns, *row.measured.kernel_ns);
  }
  EXPECT_LE(score.worst(), 0.10);
}

TEST_F(Profiles, Oft) { expect_errors("bh20_oft", "p150", 0.15); }

}  // namespace
}  // namespace tensim::accuracy
