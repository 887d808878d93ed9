// The matmuls of the GEMM report, of the decode sweeps and of Llama layers.
#include <fmt/core.h>

#include "calibration/cases.h"
#include "kernels/core/ops.h"
#include "kernels/core/work_split.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/subblock.h"

namespace tensim::calibration {
namespace {

using namespace kernels;

TensorSpec tiles(Shape shape, DataType dtype = DataType::BFloat16) { return {std::move(shape), dtype}; }

TensorSpec by_block(TensorSpec tensor, GridSize cores) {
  tensor.memory = {
      BufferType::L1, MemoryLayout::BlockSharded,
      ShardSpec{first_cores(cores.cores(), cores), tensor.rows() / cores.y, tensor.padded_width() / cores.x}};
  return tensor;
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
Case utilisation_case(const DeviceOp& op, const SharedBoard& chip, double percent) {
  const auto products = static_cast<double>(op.inputs[0].tiles() * op.inputs[1].width_tiles());
  const double ideal = products * 16 * (static_cast<int>(op.compute.fidelity) + 1) / chip->grid.cores();
  Case result = op_case(fmt::format("{} x {} {} {} phases", to_string(op.inputs[0].shape), op.inputs[1].dim(-1),
                                    to_string(op.inputs[0].dtype), static_cast<int>(op.compute.fidelity) + 1),
                        op, chip, ideal * 100 / percent);
  result.simulate = [op](const sim::Board& trial) {
    const sim::RunStats stats = simulate(op, trial, {.check_l1 = false});
    double total = 0;
    for (const sim::CoreStats& core : stats.cores) {
      const sim::TimeSplit& math = *core.riscs[static_cast<int>(sim::Risc::Math)];
      total += (math.end - math.start).count;
    }
    return total / static_cast<double>(stats.cores.size());
  };
  return result;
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

TensorSpec width_shards(int64_t columns, int64_t cores, const sim::Board& chip) {
  const int64_t width = round_up(ceil_div(columns, cores), kTileSide);
  TensorSpec tensor = tiles({kTileSide, columns});
  tensor.memory = {BufferType::L1, MemoryLayout::WidthSharded,
                   ShardSpec{first_cores(static_cast<int>(ceil_div(columns, width)), chip.grid), kTileSide, width}};
  return tensor;
}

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

  [[nodiscard]] Case run(const SharedBoard& chip, bool sharded, double measured_us) const {
    return op_case(
        fmt::format("{}x{} {}: {}, {} phases, block {}, {} cores", k, n, to_string(weights),
                    sharded ? "DRAM-sharded" : "multicast", static_cast<int>(fidelity) + 1, in0_block_w, cores),
        sharded ? dram_sharded(*chip) : multicast(*chip), chip, 1000 * measured_us);
  }
};

}  // namespace

Cases default_matmul_cases() {
  const SharedBoard chip = shared_board("n150");
  Cases cases;
  for (const Row& row : read_table("matmul/default_config_n150.csv")) {
    const auto [m, k, n] = std::tuple(row.integer("m"), row.integer("k"), row.integer("n"));
    const DeviceOp op{Matmul{},
                      {tiles({m, k}), tiles({k, n})},
                      {tiles({m, n})},
                      {.fidelity = MathFidelity::HiFi2, .packer_l1_acc = true}};
    cases.push_back(op_case(fmt::format("{}x{}x{}", m, k, n), op, chip, row.number("measured_ns")));
  }
  return cases;
}

Cases tuned_matmul_cases(const std::string& board_name) {
  const SharedBoard chip = shared_board(board_name);
  const char* const grid = board_name == "p150" ? "_11x10_grid" : "";
  Cases cases;
  for (const Row& row :
       read_table(fmt::format("matmul/2026-04_{}_manually_tuned_configurations{}.csv", board_name, grid))) {
    if (row.text("use_trace") != "True" || row.text("in0_sharded") != "True" || row.text("out_sharded") != "True")
      continue;
    cases.push_back(
        utilisation_case(tuned_sharded_matmul(row, *chip), chip, row.number("Device based utilization[%]")));
  }
  return cases;
}

Cases decode_matmul_cases() {
  using enum MathFidelity;
  const SharedBoard chip = shared_board("p150");
  const auto table = [](const char* name) { return read_table(fmt::format("matmul/dram_sharded_p150/{}.csv", name)); };
  const auto of = [](const Row& row, MathFidelity fidelity, int64_t cores) {
    return DecodeMatmul{row.integer("K"), row.integer("N"),           format_in(row.text("dtype")),
                        fidelity,         row.integer("in0_block_w"), cores};
  };
  Cases cases;
  for (const Row& row : table("ds_config_sweep")) {
    if (row.text("status") == "ok")
      cases.push_back(of(row, HiFi2, row.integer("in0_cores")).run(chip, true, row.number("us")));
  }
  for (const Row& row : table("fidelity_sweep")) {
    cases.push_back(of(row, LoFi, 8).run(chip, true, row.number("lofi_us")));
    cases.push_back(of(row, HiFi2, 8).run(chip, true, row.number("hifi2_us")));
  }
  for (const Row& row : table("dtype_w_cores_matrix"))
    cases.push_back(of(row, LoFi, row.integer("cores")).run(chip, row.text("kernel") == "DS", row.number("us")));
  for (const Row& row : table("core_count_sweep")) {
    const DecodeMatmul down{23040, 3072, DataType::Bfp8, HiFi2, row.integer("in0_block_w"), row.integer("cores")};
    cases.push_back(down.run(chip, row.text("kernel") == "ds", row.number("us")));
  }
  for (const Row& row : table("ds_isolated_sweep")) {
    const DecodeMatmul alone{row.integer("K"),           row.integer("N"),        DataType::Bfp8, HiFi2,
                             row.integer("in0_block_w"), row.integer("in0_cores")};
    cases.push_back(alone.run(chip, true, row.number("median_us")));
  }
  return cases;
}

// The layers do not list their shards. Each matmul's input is on as many cores as give it whole blocks of K, up to 64.
Cases llama_matmul_cases(const std::string& board_name, const std::string& table) {
  const SharedBoard chip = shared_board(board_name);
  Cases cases;
  for (const Row& row : read_table(table)) {
    if (row.text("op") != "Matmul") continue;
    const int64_t depth = row.integer("in0_block_w");
    const int64_t cores = largest_divisor(row.integer("K") / kTileSide / depth, 64);
    const DecodeMatmul matmul{row.integer("K"), row.integer("N"), DataType::Bfp8, MathFidelity::HiFi2, depth, cores};
    cases.push_back(matmul.run(chip, true, row.number("device_us")));
  }
  return cases;
}

}  // namespace tensim::calibration
