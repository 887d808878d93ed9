// Rows of softmax.

#include "kernels/normalization/softmax/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_softmax(Row& row) {
  row.keep_inputs(std::min<size_t>(std::max<size_t>(row.op.inputs.size(), 1), 2));
  shard_by_config(row);
  // The attribute counts in the tensor's own rank, which the row does not give. The kernel's name tells.
  int dim = kRowRank - 1;
  if (row.ran_kernel("softmax_h")) dim = 2;
  if (row.ran_kernel("softmax_c")) dim = row["dim"].integer(0) == 0 && row.input().dim(0) > 1 ? 0 : 1;
  if (row.ran_kernel("moreh")) row.keep_inputs(1);
  row.op.params = Softmax{dim,
                          row["numeric_stable"].flag(row.ran_kernel("moreh")),
                          row["scale"].number(),
                          row["is_causal_mask"].flag(),
                          row.ran_kernel("moreh"),
                          !row["program_config"]["block_w"] && !row.ran_kernel("softmax_sharded")};
}

void read_general_softmax(Row& row) {
  row.keep_inputs(1);
  read_softmax(row);
}

}  // namespace

std::vector<RowReader> row_readers(const Softmax& /*op*/) {
  return {{{"Softmax"}, read_softmax}, {{"MorehSoftmax"}, read_general_softmax}};
}

}  // namespace tensim::runtime
