// The NoC and DRAM against the "Noc Estimator" sweeps.
#include <fmt/core.h>

#include "published.h"

namespace tensim::accuracy {
namespace {

// Larger rows only repeat the steady state of smaller ones.
constexpr int64_t kMostPackets = 70'000;

void expect_median_within_five_percent(const std::string& board_name, const std::string& memory) {
  Score score(fmt::format("{} {} sweeps", board_name, memory));
  EXPECT_LE(score.add(calibration::noc_sweep_cases(board_name, memory, kMostPackets)).median(), 0.05);
}

constexpr std::string_view kSweepsFolder = "noc_sweeps";
using NocSweeps = Needing<kSweepsFolder>;

TEST_F(NocSweeps, WormholeL1) { expect_median_within_five_percent("n150", "L1"); }
TEST_F(NocSweeps, WormholeDram) { expect_median_within_five_percent("n150", "DRAM"); }
TEST_F(NocSweeps, BlackholeL1) { expect_median_within_five_percent("p150", "L1"); }
TEST_F(NocSweeps, BlackholeDram) { expect_median_within_five_percent("p150", "DRAM"); }

}  // namespace
}  // namespace tensim::accuracy
