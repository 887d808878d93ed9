// Rows of matmuls.

#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/row_config.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_matmul(Row& row) {
  keep_matmul_operands(row);
  Matmul matmul{.config = read_matmul_config(row),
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
    shard_matmul_in0(row.input(), *matmul.config);
    shard_matmul_output(row.output(), *matmul.config);
  }
  row.op.params = matmul;
}

}  // namespace

std::vector<RowReader> row_readers(const Matmul& /*op*/) { return {{{"Matmul"}, read_matmul}}; }

}  // namespace tensim::runtime
