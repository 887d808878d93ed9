// Rows of argmax, and of the op that is timed as one.

#include "kernels/reduction/arg_max/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_argmax(Row& row) {
  row.keep_inputs(1);
  row.assume_layout(Layout::RowMajor);
  row.op.params = ArgMax{row["dim"] ? std::optional(kRowRank - 1) : std::nullopt};
}

void read_row_scan(Row& row) {
  read_argmax(row);
  row.op.params = ArgMax{kRowRank - 1};
}

}  // namespace

std::vector<RowReader> row_readers(const ArgMax& /*op*/) {
  return {{{"ArgMax"}, read_argmax}, {{"TopkLargeIndices"}, read_row_scan, "timed as an argmax of each row"}};
}

}  // namespace tensim::runtime
