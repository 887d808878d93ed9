// Rows of padding.

#include "kernels/shape/pad/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_pad(Row& row) {
  row.keep_inputs(1);
  // Where only the padded shape grows, that is what the op writes.
  if (TensorSpec& output = row.output(); !output.padded_to.empty()) output.shape = std::exchange(output.padded_to, {});
  row.op.params = Pad{to_row_rank(row["input_tensor_start"].integers(), 0), row["pad_value"].number().value_or(0),
                      row.record.cores == 1};
}

}  // namespace

std::vector<RowReader> row_readers(const Pad& /*op*/) { return {{{"Pad"}, read_pad}}; }

}  // namespace tensim::runtime
