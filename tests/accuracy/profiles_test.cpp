// Whole device profiles. A row that is not modelled counts as taking no time.
#include <fmt/core.h>

#include "analysis/compare/compare.h"
#include "published.h"

namespace tensim::accuracy {
namespace {

struct Guard {
  const char* file;
  const char* board;
  double most_per_op;
  double most_in_total;
};

// Each is within two points of the result, with the rows whose shapes are stale.
constexpr std::array kGuards = std::to_array<Guard>({
    {"profiles/wh_clip_encoder_2", "n150", 0.07, 0.03},
    {"profiles/bh_64_clip_encoder_1", "p150", 0.08, 0.07},
    {"profiles/bh_p100_dlv3", "p100a", 0.08, 0.03},
    {"profiles/bh20_oft", "p150", 0.06, 0.03},
    {"profiles/bh_8xp150_deepseek_v3_d_p", "p150x8", 0.04, 0.02},
    {"layers/bh_gemma4_31b_decode_2026_07", "p150", 0.08, 0.07},
    {"layers/bh_gemma4_31b_prefill_2026_07", "p150", 0.04, 0.01},
    {"layers/bh_falcon3_7b_decode_2026_07", "p150", 0.07, 0.03},
    {"layers/bh_falcon3_7b_prefill_2026_07", "p150", 0.04, 0.01},
    {"layers/bh_llama32_1b_decode_2026_07", "p150", 0.04, 0.02},
    {"layers/bh_northmini_decode32_2026_07", "p150", 0.06, 0.05},
    {"layers/bh_northmini_decode_2026_08", "p150", 0.06, 0.04},
    {"layers/bh_northmini_prefill_2026_07", "p150", 0.06, 0.03},
    {"layers/bh_qwen36_27b_decode_2026_07", "p150", 0.06, 0.04},
    {"layers/bh_qwen36_27b_prefill32_2026_08", "p150", 0.05, 0.04},
    {"layers/bh_qwen38flash_tail_2026_08", "p300", 0.03, 0.02},
    {"layers/bh_4chips_qwen36_27b_decode_2026_08", "quietbox2", 0.08, 0.03},
    {"layers/wh_llama31_8b_decode_2026_07", "n150", 0.05, 0.03},
    {"layers/wh_llama31_8b_prefill_2026_07", "n150", 0.07, 0.04},
    {"layers/wh_rtdetr_r50_forward_2026_05", "n150", 0.08, 0.02},
    {"layers/bh_130cores_pairformer_2026_08", "p150", 0.09, 0.05},
});

class WholeProfile : public ::testing::TestWithParam<Guard> {};

TEST_P(WholeProfile, IsAsCloseAsItWas) {
  const Guard& guard = GetParam();
  const std::string file = fmt::format("{}.csv", guard.file);
  TENSIM_NEEDS_DATA(file);
  const analysis::Comparison comparison = analysis::compare_rows(data_path(file), {.board = board(guard.board)});
  const analysis::ErrorSums sums = analysis::accuracy(comparison).with_unmodelled;
  fmt::print("{}: {} rows, error per op {:.1f}%, total {:+.1f}%\n", guard.file, sums.rows, 100 * *sums.per_op_error(),
             100 * *sums.total_error());
  EXPECT_LE(*sums.per_op_error(), guard.most_per_op);
  EXPECT_LE(std::abs(*sums.total_error()), guard.most_in_total);
  for (const runtime::Simulation& simulation : comparison.profile.simulations)
    EXPECT_TRUE(simulation.checked_against_silicon) << simulation.name << ' ' << simulation.detail;
}

INSTANTIATE_TEST_SUITE_P(Profiles, WholeProfile, ::testing::ValuesIn(kGuards),
                         [](const auto& each) { return std::filesystem::path(each.param.file).filename().string(); });

constexpr std::string_view kProfilesFolder = "profiles";
using Profiles = Needing<kProfilesFolder>;

TEST_F(Profiles, CausalRingAttentionTakesTwiceAsLongOnTheLaterChips) {
  Score score("ring attention, by chip");
  for (const analysis::ComparedRow& row :
       analysis::compare_rows(data_path("profiles/bh_8xp150_deepseek_v3_d_p.csv"), {}).rows) {
    if (row.name == "RingJointSDPA") score.add(std::to_string(row.chip), *row.simulated_ns, *row.measured.kernel_ns);
  }
  EXPECT_LE(score.worst(), 0.10);
}

}  // namespace
}  // namespace tensim::accuracy
