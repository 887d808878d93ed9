// Rows of pools.

#include "kernels/conv/pool2d/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_pool2d(Row& row) {
  row.keep_inputs(1);
  row.op.outputs.resize(1);  // Without the indices of the maxima.
  shard_input_by_window(row);
  row.op.params = DevicePool2d{.window = read_window_for_output(row),
                               .average = row["pool_type"].contains("AVG"),
                               .count_include_pad = row["count_include_pad"].flag(true),
                               .with_indices = row["return_indices"].flag(),
                               .tables_in_dram = row["config_tensor_in_dram"].flag()};
}

}  // namespace

std::vector<RowReader> row_readers(const DevicePool2d& /*op*/) {
  return {{{"Pool2D", "MaxPoolNew", "MaxPool2D", "MaxPool"}, read_pool2d}};
}

}  // namespace tensim::runtime
