// Rows of matmuls.

#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/row_config.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// The ring is the cores of in0's shards, and each keeps its part of the output.
void shard_for_ring(Row& row, const MatmulConfig& config) {
  TensorSpec& in0 = row.input();
  TensorSpec& output = row.output();
  const int64_t width = config.per_core_n * kTileSide;
  const int64_t cores = ceil_div(output.padded_width(), width);
  if (!in0.in_l1_shards() || !output.in_l1_shards() || cores > row.board.grid.cores()) return;
  if (!in0.memory.shard || std::ssize(in0.memory.shard->cores()) < cores) {
    const std::optional<ShardSpec>& stated = output.memory.shard;
    const bool is_stated = stated && std::ssize(stated->cores()) >= cores;
    in0.memory.shard =
        shard_like(in0, is_stated ? *stated : ShardSpec{first_cores(static_cast<int>(cores), row.board.grid)});
  }
  if (!output.memory.shard || output.memory.shard->width != width)
    output.memory.shard = {in0.memory.shard->grid, output.rows(), width, in0.memory.shard->column_major};
}

// Each bank's batches of in0 and of the output lie on a core of their own.
void shard_by_bank(Row& row) {
  for (TensorSpec* tensor : {&row.input(), &row.output()}) {
    if (tensor->memory.shard || !tensor->in_l1_shards()) continue;
    const int64_t each = ceil_div(tensor->batches(), std::ssize(row.board.dram.banks));
    tensor->memory.shard = {first_cores(static_cast<int>(ceil_div(tensor->batches(), each)), row.board.grid),
                            each * tensor->padded_height(), tensor->padded_width()};
  }
}

void follow_config(Row& row, Matmul& matmul) {
  const MatmulConfig& config = *matmul.config;
  const Attribute given = row["program_config"];
  matmul.gather_in0 = given["gather_in0"].flag();
  matmul.workers_per_bank = given["num_workers_per_dram_bank"].positive(1);
  if (row["global_cb"]) {
    matmul.prefetched = matmul.gather_in0;
    if (!matmul.prefetched) add_approximation(row.approximation, "the prefetched weights are timed as read from DRAM");
  }
  if (row.op.inputs.size() > 2 && (matmul.gather_in0 || config.variant == MatmulVariant::Reuse)) {
    row.keep_inputs(2);
    add_approximation(row.approximation, "the bias is not timed");
  }
  if (matmul.gather_in0) {
    if (!given["hop_cores"].core_ranges().empty()) add_approximation(row.approximation, "the ring has no hop cores");
    shard_for_ring(row, config);
  } else if (config.variant == MatmulVariant::DramSharded && row.input(1).batches() > 1) {
    shard_by_bank(row);
  } else {
    shard_matmul_in0(row.input(), config);
    shard_matmul_output(row.output(), config);
  }
}

void read_matmul(Row& row) {
  keep_matmul_operands(row);
  if (!row.output().tiled()) {
    row.output().layout = Layout::Tile;
    row.output().padded_to.clear();
    add_approximation(row.approximation, "the output is timed as tiles");
  }
  if (row["in0_column_offset"] && !row["transpose_b"].flag() && row.input().dim(-1) > row.input(1).dim(-2)) {
    row.input().shape.back() = row.input(1).dim(-2);
    row.input().padded_to.clear();
  }
  Matmul matmul{.config = read_matmul_config(row),
                .core_grid = row["user_core_coord"].grid_size(),
                .activation = read_activation(row["program_config"]["fused_activation"]),
                .legacy = !row.record.code.ends_with("DeviceOperation")};
  // Older versions let a caller ask for a grid that the chip does not have.
  if (const GridSize chip = row.board.grid;
      matmul.core_grid && (matmul.core_grid->x > chip.x || matmul.core_grid->y > chip.y))
    matmul.core_grid = chip;
  // Otherwise TTNN applies the caller's activation as an op of its own.
  if (!row["program_config"] && (matmul.core_grid || row.input().sharded()))
    matmul.activation = read_activation(row["user_fused_activation"]);

  // Older versions transpose in an op beforehand and leave the flags set, so the shapes must agree.
  const auto inner = [&](size_t operand, int dim) { return round_up(row.input(operand).dim(dim), kTileSide); };
  matmul.transpose_a = row["transpose_a"].flag();
  matmul.transpose_b = row["transpose_b"].flag();
  if (inner(0, matmul.transpose_a ? -2 : -1) != inner(1, matmul.transpose_b ? -1 : -2) ||
      inner(1, matmul.transpose_b ? -2 : -1) != round_up(row.output().dim(-1), kTileSide)) {
    matmul.transpose_a = matmul.transpose_b = false;
  }

  if (matmul.config && matmul.config->variant != MatmulVariant::MultiCore) follow_config(row, matmul);
  row.op.params = matmul;
}

}  // namespace

std::vector<RowReader> row_readers(const Matmul& /*op*/) { return {{{"Matmul"}, read_matmul}}; }

}  // namespace tensim::runtime
