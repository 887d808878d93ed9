// Rows of batch norms.

#include "kernels/normalization/batch_norm/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_batch_norm(Row& row) {
  row.input(2);
  if (row.op.inputs.size() > 3 && row.op.inputs.back().shape == row.output().shape &&
      row.output().shape != row.input(1).shape)
    row.op.inputs.pop_back();
  row.op.params = BatchNorm{read_epsilon(row)};
}

}  // namespace

std::vector<RowReader> row_readers(const BatchNorm& /*op*/) { return {{{"BatchNorm"}, read_batch_norm}}; }

}  // namespace tensim::runtime
