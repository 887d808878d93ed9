// Rows of minimal_matmul.

#include "kernels/matmul/minimal_matmul/op.h"
#include "kernels/matmul/row_config.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_minimal_matmul(Row& row) {
  keep_matmul_operands(row);
  const Attribute config = row["config"];
  MinimalMatmul matmul{.grid = config["compute_with_storage_grid_size"].grid_size(),
                       .activation = read_activation(row["fused_activation"])};
  matmul.widen_subblock(row.output(), row.op.compute.fp32_dest_acc);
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

std::vector<RowReader> row_readers(const MinimalMatmul& /*op*/) {
  return {{{"MinimalMatmul", "MinimalMatmulSplit"}, read_minimal_matmul}};
}

}  // namespace tensim::runtime
