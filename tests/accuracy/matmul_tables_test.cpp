// Matmuls against the GEMM report, the decode sweeps and the matmuls of Llama layers.
#include <fmt/core.h>

#include "../kernels/specs.h"
#include "kernels/core/work_split.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/subblock.h"
#include "published.h"

namespace tensim::accuracy {
namespace {

using namespace kernels;
using kernels::testing::by_block;
using kernels::testing::matmul_launch;
using kernels::testing::tiles;

double simulated_us(const DeviceOp& op, const sim::Board& chip) {
  return chip.to_ns(simulate(op, chip, {.check_l1 = false}).duration) / 1000;
}

DataType format_in(const std::string& text) {
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  if (has("4")) return DataType::Bfp4;
  return has("8") ? DataType::Bfp8 : DataType::BFloat16;
}

MathFidelity fidelity_in(const std::string& text) {
  if (text.ends_with("LoFi")) return MathFidelity::LoFi;
  return text.ends_with("HiFi2") ? MathFidelity::HiFi2 : MathFidelity::HiFi4;
}

// The report gives the ideal cycles over the math thread's mean duration.
void score_utilisation(Score& score, const DeviceOp& op, const sim::Board& chip, double percent) {
  const sim::RunStats stats = simulate(op, chip, {.check_l1 = false});
  double total = 0;
  for (const sim::CoreStats& core : stats.cores) {
    const sim::TimeSplit& math = *core.riscs[static_cast<int>(sim::Risc::Math)];
    total += (math.end - math.start).count;
  }
  const auto products = static_cast<double>(op.inputs[0].tiles() * op.inputs[1].width_tiles());
  const double ideal = products * 16 * (static_cast<int>(op.compute.fidelity) + 1) / chip.grid.cores();
  score.add(fmt::format("{} x {} {} {} phases{}", to_string(op.inputs[0].shape), op.inputs[1].dim(-1),
                        to_string(op.inputs[0].dtype), static_cast<int>(op.compute.fidelity) + 1,
                        op.inputs[0].sharded() ? " sharded" : ""),
            total / static_cast<double>(stats.cores.size()), ideal * 100 / percent);
}

// The tables leave out the tuned blocks. These are the ones with whole shards and the deepest block of K that fits.
DeviceOp tuned_sharded_matmul(const Row& row, const sim::Board& chip) {
  const DataType dtype = format_in(row.text("dtype").substr(row.text("dtype").find("BFLOAT")));
  const auto [m, k, n] = std::tuple(row.integer("m"), row.integer("k"), row.integer("n"));
  DeviceOp op{Matmul{},
              {by_block(tiles({m, k}, dtype), chip.grid), tiles({k, n}, dtype)},
              {by_block(tiles({m, n}, dtype), chip.grid)},
              {.fidelity = fidelity_in(row.text("math_fidelity")), .packer_l1_acc = true}};
  const int64_t height = m / kTileSide / chip.grid.y;
  const int64_t width = n / kTileSide / chip.grid.x;
  const Subblock subblock = choose_subblock(height, width, 8, /*sharded_output=*/true);
  for (int64_t depth = k / kTileSide / chip.grid.x;; depth /= 2) {
    op.params = Matmul{MatmulConfig{MatmulVariant::Multicast2d, chip.grid, depth, height, width, height, width,
                                    subblock.height, subblock.width}};
    if (depth % 2 != 0 || l1_needed(op, chip) <= chip.l1_free()) return op;
  }
}

double tuned_median_error(const std::string& board_name, const std::string& file) {
  const sim::Board chip = board(board_name);
  Score score(board_name + " tuned sharded matmuls");
  for (const Row& row : read_table(file)) {
    if (row.text("use_trace") != "True" || row.text("in0_sharded") != "True" || row.text("out_sharded") != "True")
      continue;
    score_utilisation(score, tuned_sharded_matmul(row, chip), chip, row.number("Device based utilization[%]"));
  }
  return score.median();
}

TensorSpec width_shards(int64_t columns, int64_t cores, const sim::Board& chip) {
  const int64_t width = round_up(ceil_div(columns, cores), kTileSide);
  TensorSpec tensor = tiles({kTileSide, columns});
  tensor.memory = {BufferType::L1, MemoryLayout::WidthSharded,
                   ShardSpec{first_cores(static_cast<int>(ceil_div(columns, width)), chip.grid), kTileSide, width}};
  return tensor;
}

struct DecodeResult {
  std::string shape;
  std::string label;
  double simulated = 0;
  double measured = 0;

  void add_to(Score& score) const { score.add(label, simulated, measured); }
};

struct DecodeMatmul {
  int64_t k;
  int64_t n;
  DataType weights;
  MathFidelity fidelity;
  int64_t in0_block_w;
  int64_t cores;

  [[nodiscard]] DeviceOp dram_sharded(const sim::Board& chip) const {
    return {Matmul{MatmulConfig{.variant = MatmulVariant::DramSharded, .in0_block_w = in0_block_w}},
            {width_shards(k, cores, chip), tiles({k, n}, weights)},
            {width_shards(n, cores, chip)},
            {.fidelity = fidelity, .packer_l1_acc = true}};
  }

  [[nodiscard]] DeviceOp multicast(const sim::Board& chip) const {
    const int64_t width = ceil_div(n / kTileSide, cores);
    return {Matmul{MatmulConfig{MatmulVariant::MulticastIn0, chip.grid, in0_block_w, 1, width, 1, width, 1,
                                largest_divisor(width, 8)}},
            {tiles({kTileSide, k}), tiles({k, n}, weights)},
            {width_shards(n, cores, chip)},
            {.fidelity = fidelity, .packer_l1_acc = true}};
  }

  [[nodiscard]] DecodeResult run(const sim::Board& chip, bool sharded, double measured_us) const {
    const std::string shape = fmt::format("{}x{} {}", k, n, to_string(weights));
    return {shape,
            fmt::format("{} {} {} phases, block {}, {} cores", sharded ? "DRAM-sharded" : "multicast", shape,
                        static_cast<int>(fidelity) + 1, in0_block_w, cores),
            simulated_us(sharded ? dram_sharded(chip) : multicast(chip), chip), measured_us};
  }
};

using MatmulTables = PublishedData;

TEST_F(MatmulTables, DefaultConfigs) {
  const sim::Board chip = board("n150");
  Score score("n150 default matmuls");
  for (const Row& row : read_table("matmul/default_config_n150.csv")) {
    DeviceOp op = matmul_launch(row.integer("m"), row.integer("k"), row.integer("n"),
                                {.fidelity = MathFidelity::HiFi2, .packer_l1_acc = true});
    // The table names no release. It agrees better with the older default blocks.
    op.params = Matmul{.legacy = true};
    score.add(fmt::format("{}x{}x{}", row.text("m"), row.text("k"), row.text("n")), simulated_us(op, chip),
              row.number("measured_ns") / 1000);
  }
  EXPECT_LE(score.mean(), 0.08);
}

TEST_F(MatmulTables, TunedShardedConfigs) {
  EXPECT_LE(tuned_median_error("n150", "matmul/2026-04_n150_manually_tuned_configurations.csv"), 0.10);
  EXPECT_LE(tuned_median_error("p150", "matmul/2026-04_p150_manually_tuned_configurations_11x10_grid.csv"), 0.10);
}

TEST_F(MatmulTables, DecodeSweeps) {
  using enum MathFidelity;
  const sim::Board chip = board("p150");
  Score score("p150 decode matmuls");
  const auto table = [](const char* name) { return read_table(fmt::format("matmul/dram_sharded_p150/{}.csv", name)); };
  const auto of = [](const Row& row, MathFidelity fidelity, int64_t cores) {
    return DecodeMatmul{row.integer("K"), row.integer("N"),           format_in(row.text("dtype")),
                        fidelity,         row.integer("in0_block_w"), cores};
  };
  std::vector<DecodeResult> results;
  for (const Row& row : table("ds_config_sweep")) {
    if (row.text("status") == "ok")
      results.push_back(of(row, HiFi2, row.integer("in0_cores")).run(chip, true, row.number("us")));
  }
  for (const Row& row : table("fidelity_sweep")) {
    results.push_back(of(row, LoFi, 8).run(chip, true, row.number("lofi_us")));
    results.push_back(of(row, HiFi2, 8).run(chip, true, row.number("hifi2_us")));
  }
  for (const Row& row : table("dtype_w_cores_matrix"))
    results.push_back(of(row, LoFi, row.integer("cores")).run(chip, row.text("kernel") == "DS", row.number("us")));
  for (const Row& row : table("core_count_sweep")) {
    const DecodeMatmul down{23040, 3072, DataType::Bfp8, HiFi2, row.integer("in0_block_w"), row.integer("cores")};
    results.push_back(down.run(chip, row.text("kernel") == "ds", row.number("us")));
  }
  for (const Row& row : table("ds_isolated_sweep")) {
    const DecodeMatmul alone{row.integer("K"),           row.integer("N"),        DataType::Bfp8, HiFi2,
                             row.integer("in0_block_w"), row.integer("in0_cores")};
    results.push_back(alone.run(chip, true, row.number("median_us")));
  }

  int pairs = 0;
  int misordered = 0;
  for (const DecodeResult& faster : results) {
    faster.add_to(score);
    for (const DecodeResult& slower : results) {
      if (slower.shape != faster.shape || slower.measured <= 1.1 * faster.measured) continue;
      ++pairs;
      if (faster.simulated < slower.simulated) continue;
      // Silicon slows by up to 18% when many cores read deep blocks of bfp4 tiles. Nothing here explains that.
      ++misordered;
      EXPECT_TRUE(slower.label.starts_with("multicast 4096x14336 bfp4")) << faster.label << " and " << slower.label;
    }
  }
  fmt::print("{} pairs of one shape measured more than 10% apart, and {} are in the wrong order\n", pairs, misordered);
  EXPECT_LE(misordered, 12);
  EXPECT_LE(score.median(), 0.10);
}

// The layers do not list their shards. Each matmul's input is on as many cores as give it whole blocks of K, up to 64.
TEST_F(MatmulTables, LlamaDecodeLayers) {
  for (const auto& [name, file] : {std::pair("n150", "wh_llama8b_decode_b32_dram_sharded_bfp8"),
                                   std::pair("p150", "bh_llama1b_decode_b32_dram_sharded_bfp8")}) {
    const sim::Board chip = board(name);
    Score score(fmt::format("{} Llama decode matmuls", name));
    for (const Row& row : read_table(fmt::format("whole_models/{}.csv", file))) {
      if (row.text("op") != "Matmul") continue;
      const int64_t depth = row.integer("in0_block_w");
      const int64_t cores = largest_divisor(row.integer("K") / kTileSide / depth, 64);
      DecodeMatmul{row.integer("K"), row.integer("N"), DataType::Bfp8, MathFidelity::HiFi2, depth, cores}
          .run(chip, true, row.number("device_us"))
          .add_to(score);
    }
    EXPECT_LE(score.worst(), 0.20);
  }
}

}  // namespace
}  // namespace tensim::accuracy
