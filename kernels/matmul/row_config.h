// What the family's profile_row.cpp files share: a row's program config, its operands, and the shards that follow.
// The definitions are inline because they need the runtime, which the kernels' library lies below.
#pragma once

#include "kernels/matmul/config.h"
#include "runtime/device_profile/row_reader.h"
#include "runtime/device_profile/shards.h"

namespace tensim::runtime {

inline kernels::MatmulVariant read_matmul_variant(Row& row, const Attribute& config) {
  if (config.contains("DRAMSharded")) return kernels::MatmulVariant::DramSharded;
  if (config.contains("MultiCast1D")) {
    if (!config["gather_in0"].flag())
      return config["mcast_in0"].flag() ? kernels::MatmulVariant::MulticastIn0 : kernels::MatmulVariant::MulticastIn1;
    row.approximation = "the ring gather of in0 is timed as a multicast";
    return kernels::MatmulVariant::MulticastIn0;
  }
  if (config.contains("MultiCast")) return kernels::MatmulVariant::Multicast2d;
  return config["in0_block_w"] ? kernels::MatmulVariant::Reuse : kernels::MatmulVariant::MultiCore;
}

inline std::optional<kernels::MatmulConfig> read_matmul_config(Row& row) {
  const Attribute given = row["program_config"];
  if (!given && !row.ran_kernel("reader_bmm_8bank")) return std::nullopt;

  kernels::MatmulConfig config{.variant = read_matmul_variant(row, given),
                               .grid = given["compute_with_storage_grid_size"].grid_size().value_or(row.board.grid)};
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
  return config;
}

// TTNN shards the output by the program config, whatever shard spec the caller asked for.
inline void shard_matmul_output(kernels::TensorSpec& output, const kernels::MatmulConfig& config) {
  const int64_t height = config.per_core_m * kernels::kTileSide;
  const int64_t width = config.per_core_n * kernels::kTileSide;
  const std::optional<kernels::ShardSpec>& stated = output.memory.shard;
  if (!output.in_l1_shards() || (stated && stated->height == height && stated->width == width)) return;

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

// Where no earlier row made in0, its shards must still hold whole K blocks.
inline void shard_matmul_in0(kernels::TensorSpec& in0, const kernels::MatmulConfig& config) {
  if (in0.memory.shard || !in0.in_l1_shards()) return;
  if (in0.memory.layout == kernels::MemoryLayout::HeightSharded) {
    const int64_t cores = ceil_div(in0.rows(), config.per_core_m * kernels::kTileSide);
    if (cores > config.grid.cores()) return;
    in0.memory.shard = {kernels::first_cores(static_cast<int>(cores), config.grid),
                        config.per_core_m * kernels::kTileSide, in0.padded_width()};
  } else if (in0.memory.layout == kernels::MemoryLayout::WidthSharded) {
    const int64_t blocks = ceil_div(in0.width_tiles(), config.in0_block_w);
    int cores = config.grid.cores();
    while (blocks % cores != 0) --cores;
    in0.memory.shard = shard_like(in0, {kernels::first_cores(cores, config.grid)});
  }
}

// A third input is the bias, unless it is a preallocated output.
inline void keep_matmul_operands(Row& row) {
  const bool has_bias = row.op.inputs.size() > 2 && row.input(2).rows() <= kernels::kTileSide &&
                        (row.input(2).dim(-2) == 1 || row.input(2) != row.output());
  row.keep_inputs(has_bias ? 3 : 2);
}

}  // namespace tensim::runtime
