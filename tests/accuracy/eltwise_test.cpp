// Elementwise ops in DRAM. One tile shows the launch and the SFPU; a thousand show DRAM and the NoCs under mixed load.
#include <fmt/core.h>

#include "published.h"

namespace tensim::accuracy {
namespace {

double median_error(const std::string& board_name, int64_t side) {
  Score score(fmt::format("{} elementwise {}x{}", board_name, side, side));
  return score.add(calibration::eltwise_cases(board_name, side)).median();
}

constexpr std::string_view kEltwiseFolder = "eltwise";
using Elementwise = Needing<kEltwiseFolder>;

TEST_F(Elementwise, OneTile) {
  EXPECT_LE(median_error("n150", 32), 0.03);
  EXPECT_LE(median_error("p100a", 32), 0.03);
}

TEST_F(Elementwise, AThousandTiles) {
  EXPECT_LE(median_error("n150", 1024), 0.06);
  EXPECT_LE(median_error("p100a", 1024), 0.06);
}

}  // namespace
}  // namespace tensim::accuracy
