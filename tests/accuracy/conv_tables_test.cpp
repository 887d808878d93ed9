// Single convolutions against tt-metal's benchmark.
#include "published.h"

namespace tensim::accuracy {
namespace {

TEST(ConvTables, SingleConvolutions) {
  TENSIM_NEEDS_DATA("single_ops");
  for (const std::string name : {"n150", "p100a"})
    EXPECT_LE(Score(name + " convolutions").add(calibration::conv_cases(name)).median(), 0.15);
}

}  // namespace
}  // namespace tensim::accuracy
