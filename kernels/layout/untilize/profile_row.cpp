// Rows of untilize, and those that are timed as one.

#include "kernels/layout/row_blocks.h"
#include "kernels/layout/untilize/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_untilize(Row& row) {
  row.keep_inputs(1);
  Untilize untilize{.single_core = !row["use_multicore"].flag(true) || row.ran_kernel("split_rows_single_core")};
  if (row.ran_kernel("split_rows_multicore")) untilize.kernels = UntilizeKernels::Unpadding;
  if (row.ran_kernel("writer_unary_sharded") && changes_padding(row.op)) untilize.kernels = UntilizeKernels::Plain;
  if (row.ran_kernel("untilize_wh")) untilize.split = LayoutSplit::Squares;
  if (row.ran_kernel("split_rows_multi")) untilize.split = LayoutSplit::Rows;
  if (row.ran_kernel("parallel_columns")) untilize.split = LayoutSplit::Columns;
  row.op.params = untilize;
}

void read_generated(Row& row) {
  row.keep_inputs(1);
  row.op.params = Untilize{.kernels = UntilizeKernels::Generated};
}

}  // namespace

std::vector<RowReader> row_readers(const Untilize& /*op*/) {
  return {{{"Untilize", "UntilizeWithUnpadding"}, read_untilize}, {{"UntilizeCodegen"}, read_generated}};
}

}  // namespace tensim::runtime
