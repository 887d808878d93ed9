// Rows of grid sample.

#include "kernels/conv/grid_sample/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_grid_sample(Row& row) {
  row.keep_inputs(2);
  if (row["mode"].contains("nearest")) row.approximation = "nearest is timed as bilinear";
  row.op.params = GridSample{row["use_precomputed_grid"].flag()};
}

}  // namespace

std::vector<RowReader> row_readers(const GridSample& /*op*/) { return {{{"GridSample"}, read_grid_sample}}; }

}  // namespace tensim::runtime
