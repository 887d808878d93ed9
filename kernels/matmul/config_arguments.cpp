#include "kernels/matmul/config_arguments.h"

#include <array>

namespace tensim::kernels {
namespace {

using enum MatmulVariant;

std::string class_name(MatmulVariant variant) {
  static constexpr std::array kClasses = {"", "", "MultiCast", "MultiCast1D", "MultiCast1D", "MultiCastDRAMSharded"};
  return fmt::format("MatmulMultiCoreReuse{}ProgramConfig", kClasses.at(static_cast<size_t>(variant)));
}

MatmulVariant variant_of(const Given& given) {
  const auto is_class_of = [&](MatmulVariant variant) { return given.symbol() == class_name(variant); };
  if (is_class_of(MulticastIn0)) return given["mcast_in0"].flag() ? MulticastIn0 : MulticastIn1;
  for (const MatmulVariant variant : {Reuse, Multicast2d, DramSharded}) {
    if (is_class_of(variant)) return variant;
  }
  given.refuse("a matmul's program config");
}

}  // namespace

MatmulConfig matmul_config_of(const Given& given) {
  const auto size = [&](const char* name, std::optional<int64_t> usual = std::nullopt) {
    const int64_t value = usual && !given[name] ? *usual : given[name].integer();
    if (value < 1) throw Error("a program config's sizes must be positive, and {} is {}", name, value);
    if (value > kLongestDimension) throw Error("{}={} is larger than any tensor", name, value);
    return value;
  };
  const auto is_set = [&](const char* name) { return given[name] && given[name].flag(); };
  MatmulConfig config{variant_of(given), given["compute_with_storage_grid_size"].grid().value_or(GridSize{1, 1}),
                      size("in0_block_w"), size("per_core_M"), size("per_core_N")};
  config.out_block_h = size("out_block_h", config.per_core_m);
  config.out_block_w = size("out_block_w", config.per_core_n);
  config.out_subblock_h = size("out_subblock_h", 1);
  config.out_subblock_w = size("out_subblock_w", 1);
  config.transpose_mcast = is_set("transpose_mcast");
  config.fuse_batch = is_set("fuse_batch");
  return config;
}

Record matmul_config_record(const MatmulConfig& config, const std::optional<Activation>& fused) {
  const MatmulVariant variant = config.variant;
  const bool is_1d = variant == MulticastIn0 || variant == MulticastIn1;
  const bool has_blocks = is_1d || variant == Multicast2d;
  const std::string type = class_name(variant);
  Record record{{"ttnn." + type, "ttnn::operations::matmul::" + type}, {}, "MATMUL"};
  const auto add = [&](bool is_wanted, const char* name, Argument value) {
    if (is_wanted) record.fields.push_back({name, std::move(value)});
  };
  // In the order of the C++ structs.
  add(variant != DramSharded, "compute_with_storage_grid_size", config.grid);
  add(true, "in0_block_w", config.in0_block_w);
  add(variant != DramSharded, "out_subblock_h", config.out_subblock_h);
  add(variant != DramSharded, "out_subblock_w", config.out_subblock_w);
  add(has_blocks, "out_block_h", config.out_block_h);
  add(has_blocks, "out_block_w", config.out_block_w);
  add(true, "per_core_M", config.per_core_m);
  add(true, "per_core_N", config.per_core_n);
  add(variant == Multicast2d, "transpose_mcast", config.transpose_mcast);
  add(is_1d, "fuse_batch", config.fuse_batch);
  add(fused.has_value(), "fused_activation", fused);
  add(variant == Multicast2d, "fuse_batch", config.fuse_batch);
  add(is_1d, "mcast_in0", variant == MulticastIn0);
  return record;
}

ComputeConfig usual_matmul_compute(const TensorSpec& a, const TensorSpec& b, DataType output, bool is_tuned,
                                   const sim::Board& board) {
  const bool multiplies_float32 = a.dtype == DataType::Float32 && b.dtype == DataType::Float32;
  const MathFidelity fidelity =
      is_tuned && !multiplies_float32
          ? MathFidelity::LoFi
          : usual_fidelity({.fidelity = UsualFidelity::ByFormats}, std::array{a, b}, /*fp32_dest_acc=*/true, board);
  return {
      .fidelity = fidelity, .fp32_dest_acc = output == DataType::Float32, .packer_l1_acc = output != DataType::Float32};
}

MemoryConfig with_config_shards(const TensorSpec& output, const MatmulConfig& config, const sim::Board& board) {
  const int64_t height = config.per_core_m * kTileSide;
  const int64_t width = config.per_core_n * kTileSide;
  const int64_t down = ceil_div(output.rows(), height);
  const int64_t across = ceil_div(output.padded_width(), width);
  GridSize grid = config.variant == DramSharded ? board.grid : config.grid;
  const bool in_blocks = output.memory.layout == MemoryLayout::BlockSharded;
  // Blocks make their own grid, which is checked against the board's when the tensor is made.
  constexpr int64_t kMostBlocks = 1 << 20;
  if (down * across > (in_blocks ? kMostBlocks : grid.cores()))
    throw Error("a grid of {}x{} does not have {} cores", grid.x, grid.y, down * across);
  if (in_blocks) {
    grid = {static_cast<int>(across), static_cast<int>(down)};
    if (config.transpose_mcast) std::swap(grid.x, grid.y);
  }
  return {output.memory.buffer, output.memory.layout,
          ShardSpec{first_cores(static_cast<int>(down * across), grid), height, width, config.transpose_mcast}};
}

}  // namespace tensim::kernels
