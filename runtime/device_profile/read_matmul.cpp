// Rows of the matrix multiplications.
#include "base/error.h"
#include "runtime/device_profile/row_reader.h"
#include "runtime/device_profile/shards.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

MatmulVariant read_variant(Row& row, const Attribute& config) {
  if (config.contains("DRAMSharded")) return MatmulVariant::DramSharded;
  if (config.contains("MultiCast1D")) {
    if (!config["gather_in0"].flag())
      return config["mcast_in0"].flag() ? MatmulVariant::MulticastIn0 : MatmulVariant::MulticastIn1;
    row.approximation = "the ring gather of in0 is timed as a multicast";
    return MatmulVariant::MulticastIn0;
  }
  if (config.contains("MultiCast")) return MatmulVariant::Multicast2d;
  return config["in0_block_w"] ? MatmulVariant::Reuse : MatmulVariant::MultiCore;
}

std::optional<MatmulConfig> read_config(Row& row) {
  const Attribute given = row["program_config"];
  if (!given && !row.ran_kernel("reader_bmm_8bank")) return std::nullopt;

  MatmulConfig config{.variant = read_variant(row, given),
                      .grid = given["compute_with_storage_grid_size"].grid_size().value_or(row.board.grid)};
  if (config.variant == MatmulVariant::MultiCore) return config;
  config.in0_block_w = given["in0_block_w"].positive();
  config.per_core_m = given["per_core_M"].positive();
  config.per_core_n = given["per_core_N"].positive();
  // Before blocks were added, and where they are 0, a core's region is one block.
  config.out_block_h = given["out_block_h"].integer(0) > 0 ? given["out_block_h"].positive() : config.per_core_m;
  config.out_block_w = given["out_block_w"].integer(0) > 0 ? given["out_block_w"].positive() : config.per_core_n;
  config.out_subblock_h = given["out_subblock_h"].positive(1);
  config.out_subblock_w = given["out_subblock_w"].positive(1);
  config.transpose_mcast = given["transpose_mcast"].flag();
  config.fuse_batch = given["fuse_batch"].flag(config.variant != MatmulVariant::Reuse);
  return config;
}

// TTNN shards the output by the program config, whatever shard spec the caller asked for.
void shard_output(TensorSpec& output, const MatmulConfig& config) {
  const int64_t height = config.per_core_m * kTileSide;
  const int64_t width = config.per_core_n * kTileSide;
  const std::optional<ShardSpec>& stated = output.memory.shard;
  if (!output.in_l1_shards() || (stated && stated->height == height && stated->width == width)) return;

  const int64_t down = ceil_div(output.rows(), height);
  const int64_t across = ceil_div(output.padded_width(), width);
  if (down * across > config.grid.cores()) return;
  ShardSpec shard{first_cores(static_cast<int>(down * across), config.grid), height, width, config.transpose_mcast};
  if (config.variant == MatmulVariant::Multicast2d) {
    const LogicalCore last{static_cast<int>(across - 1), static_cast<int>(down - 1)};
    shard.grid = {{{0, 0}, config.transpose_mcast ? LogicalCore{last.y, last.x} : last}};
  }
  output.memory.shard = shard;
}

// Where no earlier row made in0, its shards must still hold whole K blocks.
void shard_in0(TensorSpec& in0, const MatmulConfig& config) {
  if (in0.memory.shard || !in0.in_l1_shards()) return;
  if (in0.memory.layout == MemoryLayout::HeightSharded) {
    const int64_t cores = ceil_div(in0.rows(), config.per_core_m * kTileSide);
    if (cores > config.grid.cores()) return;
    in0.memory.shard = {first_cores(static_cast<int>(cores), config.grid), config.per_core_m * kTileSide,
                        in0.padded_width()};
  } else if (in0.memory.layout == MemoryLayout::WidthSharded) {
    const int64_t blocks = ceil_div(in0.width_tiles(), config.in0_block_w);
    int cores = config.grid.cores();
    while (blocks % cores != 0) --cores;
    in0.memory.shard = shard_like(in0, {first_cores(cores, config.grid)});
  }
}

// A third input is the bias, unless it is a preallocated output.
void keep_operands(Row& row) {
  const bool has_bias = row.op.inputs.size() > 2 && row.input(2).rows() <= kTileSide &&
                        (row.input(2).dim(-2) == 1 || row.input(2) != row.output());
  row.keep_inputs(has_bias ? 3 : 2);
}

void read_matmul(Row& row) {
  keep_operands(row);
  Matmul matmul{.config = read_config(row),
                .core_grid = row["user_core_coord"].grid_size(),
                .activation = read_activation(row, row["program_config"]["fused_activation"])};
  // Older versions let a caller ask for a grid that the chip does not have.
  if (const GridSize chip = row.board.grid;
      matmul.core_grid && (matmul.core_grid->x > chip.x || matmul.core_grid->y > chip.y))
    matmul.core_grid = chip;
  // Otherwise TTNN applies the caller's activation as an op of its own.
  if (!row["program_config"] && (matmul.core_grid || row.input().sharded()))
    matmul.activation = read_activation(row, row["user_fused_activation"]);

  // Older versions transpose in an op beforehand and leave the flags set, so the shapes must agree.
  const auto inner = [&](size_t operand, int dim) { return round_up(row.input(operand).dim(dim), kTileSide); };
  matmul.transpose_a = row["transpose_a"].flag();
  matmul.transpose_b = row["transpose_b"].flag();
  if (inner(0, matmul.transpose_a ? -2 : -1) != inner(1, matmul.transpose_b ? -1 : -2) ||
      inner(1, matmul.transpose_b ? -2 : -1) != round_up(row.output().dim(-1), kTileSide)) {
    matmul.transpose_a = matmul.transpose_b = false;
  }

  if (matmul.config && matmul.config->variant != MatmulVariant::MultiCore) {
    shard_in0(row.input(), *matmul.config);
    shard_output(row.output(), *matmul.config);
  }
  row.op.params = matmul;
}

void read_minimal_matmul(Row& row) {
  keep_operands(row);
  const Attribute config = row["config"];
  MinimalMatmul matmul{.grid = config["compute_with_storage_grid_size"].grid_size(),
                       .activation = read_activation(row, row["fused_activation"])};
  if (!row.op.compute.fp32_dest_acc)
    (row.output().padded_width() >= row.output().rows() ? matmul.subblock_w : matmul.subblock_h) = 4;
  matmul.block_m = config["M_block_size"].positive(matmul.block_m);
  matmul.block_k = config["K_block_size"].positive(matmul.block_k);
  matmul.block_n = config["N_block_size"].positive(matmul.block_n);
  matmul.subblock_h = config["subblock_h"].positive(matmul.subblock_h);
  matmul.subblock_w = config["subblock_w"].positive(matmul.subblock_w);
  // The split form writes the same columns to several tensors.
  if (row.op.outputs.size() > 1) {
    row.op.outputs.resize(1);
    row.output().shape.back() = row.input(1).dim(-1);
    row.output().padded_to.clear();
  }
  row.op.params = matmul;
}

}  // namespace

std::vector<RowReader> matmul_readers() {
  return {
      {{"Matmul"}, read_matmul},
      {{"MinimalMatmul", "MinimalMatmulSplit"}, read_minimal_matmul},
  };
}

}  // namespace tensim::runtime
