// Ranges of ops and of totals, and which differences they leave open.
#include "runtime/profile/error_range.h"

#include <gtest/gtest.h>

#include <cmath>

namespace tensim::runtime {
namespace {

using Ops = std::vector<std::pair<std::string, double>>;

// Without gaps between its kernels.
Profile profile_of(const Ops& ops, const std::string& architecture = "blackhole") {
  Profile profile{.board = {.architecture = architecture}, .traced = true};
  for (const auto& [name, ns] : ops) {
    profile.ops.push_back({profile.simulations.size()});
    profile.simulations.push_back({.name = name, .checked_against_silicon = true, .kernel_ns = ns});
    profile.total_ns = profile.kernel_ns += ns;
  }
  return profile;
}

double width(const Profile& profile) {
  const TimeRange range = total_estimate(profile).range();
  return range.high_ns / range.low_ns;
}

bool totals_too_close(const Ops& first, const Ops& second) {
  return too_close(total_estimate(profile_of(first)), total_estimate(profile_of(second)));
}

TEST(ErrorRange, HasTheSimulatedTimeInItsMiddle) {
  const Profile profile = profile_of({{"Matmul", 1000}});
  const TimeRange range = op_estimate(profile, profile.ops[0]).range();
  EXPECT_LT(range.low_ns, 1000);
  EXPECT_NEAR(std::sqrt(range.low_ns * range.high_ns), 1000, 1e-9);
  EXPECT_EQ(total_estimate(Profile()).range().high_ns, 0);
}

TEST(ErrorRange, IsWideWhereNothingWasMeasured) {
  const Profile measured = profile_of({{"Matmul", 1000}});
  Profile approximate = measured;
  approximate.ops[0].approximation = "timed as something else";
  Profile unchecked = measured;
  unchecked.simulations[0].checked_against_silicon = false;
  EXPECT_LE(width(measured), 1.5);
  EXPECT_GT(width(unchecked), 1.5);
  EXPECT_GT(width(profile_of({{"Matmul", 1000}}, "another chip")), 1.5);
  EXPECT_GT(width(approximate), 2);
  EXPECT_GT(width(profile_of({{"Unheard of", 1000}})), 3);
}

TEST(ErrorRange, AveragesOutOnlyWhatOpsDoNotShare) {
  const double one = width(profile_of({{"A", 1000}}));
  const double of_one_kernel = width(profile_of({{"A", 1000}, {"A", 1001}, {"A", 1002}}));
  EXPECT_NEAR(width(profile_of({{"A", 1000}, {"A", 1000}, {"A", 1000}})), one, 1e-9);
  EXPECT_LT(of_one_kernel, one);
  EXPECT_LE(width(profile_of({{"A", 1000}, {"B", 1001}, {"C", 1002}})), of_one_kernel);
}

TEST(ErrorRange, OfGapsIsWiderWithoutATrace) {
  Profile profile = profile_of({{"Matmul", 1000}});
  profile.total_ns = 20'000;
  const double traced = width(profile);
  profile.traced = false;
  EXPECT_GT(width(profile), traced);
}

TEST(TooClose, DependsOnTheKernel) {
  EXPECT_TRUE(totals_too_close({{"Matmul", 1000}}, {{"Matmul", 1000}}));
  EXPECT_TRUE(totals_too_close({{"Matmul", 1000}}, {{"Matmul", 1010}}));
  EXPECT_FALSE(totals_too_close({{"Matmul", 1000}}, {{"Matmul", 1400}}));
  EXPECT_TRUE(totals_too_close({{"Unheard of", 1000}}, {{"Unheard of", 1400}}));
}

TEST(TooClose, LeavesOutTheErrorOfOpsThatBothHave) {
  EXPECT_FALSE(totals_too_close({{"Unheard of", 10'000}, {"Matmul", 300}}, {{"Unheard of", 10'000}}));
  EXPECT_FALSE(totals_too_close({{"Matmul", 300}}, {}));
}

}  // namespace
}  // namespace tensim::runtime
