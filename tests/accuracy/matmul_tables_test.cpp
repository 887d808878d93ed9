// Matmuls against the GEMM report, the decode sweeps and the matmuls of Llama layers.
#include <fmt/core.h>

#include "published.h"

namespace tensim::accuracy {
namespace {

TEST(MatmulTables, DefaultConfigs) {
  TENSIM_NEEDS_DATA("matmul/default_config_n150.csv");
  EXPECT_LE(Score("n150 default matmuls").add(calibration::default_matmul_cases()).mean(), 0.07);
}

TEST(MatmulTables, TunedShardedConfigs) {
  TENSIM_NEEDS_DATA("matmul/2026-04_n150_manually_tuned_configurations.csv");
  for (const std::string name : {"n150", "p150"})
    EXPECT_LE(Score(name + " tuned sharded matmuls").add(calibration::tuned_matmul_cases(name)).median(), 0.04);
}

TEST(MatmulTables, DecodeSweeps) {
  TENSIM_NEEDS_DATA("matmul/dram_sharded_p150");
  struct Result {
    std::string shape;
    std::string label;
    double simulated = 0;
    double measured = 0;
  };
  std::vector<Result> results;
  for (const calibration::Case& each : calibration::decode_matmul_cases())
    results.push_back({each.label.substr(0, each.label.find(':')), each.label, each.simulated(), each.measured});

  Score score("p150 decode matmuls");
  int pairs = 0;
  int misordered = 0;
  for (const Result& faster : results) {
    score.add(faster.label, faster.simulated, faster.measured);
    for (const Result& slower : results) {
      if (slower.shape != faster.shape || slower.measured <= 1.1 * faster.measured) continue;
      ++pairs;
      if (faster.simulated < slower.simulated) continue;
      // Silicon slows by up to 18% when many cores read deep blocks of bfp4 tiles. Nothing here explains that.
      ++misordered;
      EXPECT_TRUE(slower.label.starts_with("4096x14336 bfp4: multicast")) << faster.label << " and " << slower.label;
    }
  }
  fmt::print("{} pairs of one shape measured more than 10% apart, and {} are in the wrong order\n", pairs, misordered);
  EXPECT_LE(misordered, 10);
  EXPECT_LE(score.median(), 0.03);
}

TEST(MatmulTables, LlamaDecodeLayers) {
  TENSIM_NEEDS_DATA("whole_models");
  for (const auto& [name, file] : {std::pair("n150", "wh_llama8b_decode_b32_dram_sharded_bfp8"),
                                   std::pair("p150", "bh_llama1b_decode_b32_dram_sharded_bfp8")}) {
    Score score(fmt::format("{} Llama decode matmuls", name));
    EXPECT_LE(score.add(calibration::llama_matmul_cases(name, fmt::format("whole_models/{}.csv", file))).worst(),
              std::string_view(name) == "n150" ? 0.06 : 0.025);
  }
}

}  // namespace
}  // namespace tensim::accuracy
