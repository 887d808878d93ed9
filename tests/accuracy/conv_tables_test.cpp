// Single convolutions against tt-metal's benchmark.
#include "published.h"

namespace tensim::accuracy {
namespace {

TEST(ConvTables, SingleConvolutions) {
  TENSIM_NEEDS_DATA("single_ops");
  for (const std::string name : {"n150", "p100a"})
    EXPECT_LE(Score(name + " convolutions").add(calibration::conv_cases(name)).median(), name == "n150" ? 0.07 : 0.06);
}

TEST(ConvTables, OfTheVendorsCi) {
  TENSIM_NEEDS_DATA("single_ops/vendor_ci_2026_06.csv");
  EXPECT_LE(Score("convolutions of the vendor's CI").add(calibration::vendor_conv_cases()).median(), 0.045);
}

}  // namespace
}  // namespace tensim::accuracy
