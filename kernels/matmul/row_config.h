// What the family's profile_row.cpp files share: a row's program config, its operands, and the shards that follow.
// The definitions are inline because they need the runtime, which the kernels' library lies below.
#pragma once

#include "kernels/core/work_split.h"
#include "kernels/matmul/config.h"
#include "runtime/device_profile/row_reader.h"
#include "runtime/device_profile/shards.h"

namespace tensim::runtime {

inline kernels::MatmulVariant read_matmul_variant(const Attribute& config) {
  if (config.contains("DRAMSharded")) return kernels::MatmulVariant::DramSharded;
  if (config.contains("MultiCast1D")) {
    return config["mcast_in0"].flag() || config["gather_in0"].flag() ? kernels::MatmulVariant::MulticastIn0
                                                                     : kernels::MatmulVariant::MulticastIn1;
  }
  if (config.contains("MultiCast")) return kernels::MatmulVariant::Multicast2d;
  return config["in0_block_w"] ? kernels::MatmulVariant::Reuse : kernels::MatmulVariant::MultiCore;
}

inline GridSize read_matmul_grid(const Row& row, const Attribute& config) {
  if (const std::vector<CoreRange> allowed = config["allowed_worker_cores"].core_ranges(); allowed.size() == 1)
    return allowed.front().size();
  return config["compute_with_storage_grid_size"].grid_size().value_or(row.board.grid);
}

// With tiles of fewer than 32 rows, the config counts those. Its heights and the shards' become whole tiles.
inline void round_up_tiny_tiles(Row& row, kernels::MatmulConfig& config) {
  const kernels::Shape tile = row["output_tile"]["tile_shape"].integers();
  if (tile.empty() || tile.front() < 1 || tile.front() >= kernels::kTileSide) return;
  kernels::add_approximation(row.approximation, fmt::format("tiles of {} rows are timed as whole tiles", tile.front()));
  const auto whole = [&](int64_t tiles) { return ceil_div(tiles, kernels::kTileSide / tile.front()); };
  config.per_core_m = whole(config.per_core_m);
  config.out_block_h = kernels::largest_divisor(config.per_core_m, whole(config.out_block_h));
  config.out_subblock_h = kernels::largest_divisor(config.out_block_h, config.out_subblock_h);
  for (kernels::TensorSpec* tensor : {&row.input(), &row.output()}) {
    tensor->padded_to.clear();
    if (!tensor->memory.shard) continue;
    const bool has_all_rows = tensor->memory.layout == kernels::MemoryLayout::WidthSharded;
    tensor->memory.shard->height = has_all_rows ? tensor->rows() : config.per_core_m * kernels::kTileSide;
  }
}

inline std::optional<kernels::MatmulConfig> read_matmul_config(Row& row) {
  const Attribute given = row["program_config"];
  if (!given && !row.ran_kernel("reader_bmm_8bank")) return std::nullopt;

  kernels::MatmulConfig config{.variant = read_matmul_variant(given), .grid = read_matmul_grid(row, given)};
  if (config.variant == kernels::MatmulVariant::MultiCore) return config;
  config.in0_block_w = given["in0_block_w"].positive();
  config.per_core_m = given["per_core_M"].positive();
  config.per_core_n = given["per_core_N"].positive();
  // Before blocks were added, and where they are 0, a core's region is one block.
  config.out_block_h = given["out_block_h"].integer(0) > 0 ? given["out_block_h"].positive() : config.per_core_m;
  config.out_block_w = given["out_block_w"].integer(0) > 0 ? given["out_block_w"].positive() : config.per_core_n;
  config.out_subblock_h = given["out_subblock_h"].positive(1);
  config.out_subblock_w = given["out_subblock_w"].positive(1);
  config.transpose_mcast = given["transpose_mcast"].flag();
  config.fuse_batch = given["fuse_batch"].flag(config.variant != kernels::MatmulVariant::Reuse);
  round_up_tiny_tiles(row, config);
  return config;
}

// TTNN shards the output by the program config, whatever shard spec the caller asked for.
inline void shard_matmul_output(kernels::TensorSpec& output, const kernels::MatmulConfig& config) {
  const int64_t height = config.per_core_m * kernels::kTileSide;
  const int64_t width = config.per_core_n * kernels::kTileSide;
  const std::optional<kernels::ShardSpec>& stated = output.memory.shard;
  // With its weights in DRAM shards, the output lies on the first cores of the grid.
  const bool keeps_cores = config.variant != kernels::MatmulVariant::DramSharded;
  if (!output.in_l1_shards() || (keeps_cores && stated && stated->height == height && stated->width == width)) return;

  const int64_t down = ceil_div(output.rows(), height);
  const int64_t across = ceil_div(output.padded_width(), width);
  if (down * across > config.grid.cores()) return;
  kernels::ShardSpec shard{kernels::first_cores(static_cast<int>(down * across), config.grid), height, width,
                           config.transpose_mcast};
  if (config.variant == kernels::MatmulVariant::Multicast2d) {
    const LogicalCore last{static_cast<int>(across - 1), static_cast<int>(down - 1)};
    shard.grid = {{{0, 0}, config.transpose_mcast ? LogicalCore{last.y, last.x} : last}};
  }
  output.memory.shard = shard;
}

// Where no earlier row made in0, or not in a way that suits the config, its shards must still hold whole K blocks.
inline void shard_matmul_in0(kernels::TensorSpec& in0, const kernels::MatmulConfig& config) {
  if (!in0.in_l1_shards()) return;
  const int64_t height = config.per_core_m * kernels::kTileSide;
  if (in0.memory.shard && in0.memory.shard->height == height) return;
  const int64_t blocks = ceil_div(in0.width_tiles(), config.in0_block_w);
  if (in0.memory.layout == kernels::MemoryLayout::HeightSharded) {
    const int64_t cores = ceil_div(in0.rows(), config.per_core_m * kernels::kTileSide);
    if (cores > config.grid.cores()) return;
    in0.memory.shard = {kernels::first_cores(static_cast<int>(cores), config.grid),
                        config.per_core_m * kernels::kTileSide, in0.padded_width()};
  } else if (in0.memory.layout == kernels::MemoryLayout::WidthSharded) {
    int cores = config.grid.cores();
    while (blocks % cores != 0) --cores;
    in0.memory.shard = shard_like(in0, {kernels::first_cores(cores, config.grid)});
  } else {
    const auto down = static_cast<int>(ceil_div(in0.rows(), height));
    const auto across =
        static_cast<int>(kernels::largest_divisor(blocks, config.transpose_mcast ? config.grid.y : config.grid.x));
    const LogicalCore last =
        config.transpose_mcast ? LogicalCore{down - 1, across - 1} : LogicalCore{across - 1, down - 1};
    if (last.x >= config.grid.x || last.y >= config.grid.y) return;
    in0.memory.shard = {
        {{{0, 0}, last}}, height, blocks / across * config.in0_block_w * kernels::kTileSide, config.transpose_mcast};
  }
}

// A third input is the bias, unless it is a preallocated output.
inline void keep_matmul_operands(Row& row) {
  const bool has_bias = row.op.inputs.size() > 2 && row.input(2).rows() <= kernels::kTileSide &&
                        (row.input(2).dim(-2) == 1 || row.input(2) != row.output());
  row.keep_inputs(has_bias ? 3 : 2);
}

}  // namespace tensim::runtime
