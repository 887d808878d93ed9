// Rows of argmax.

#include "kernels/reduction/arg_max/op.h"
#include "runtime/device_profile/row_parts.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_argmax(Row& row) {
  row.keep_inputs(1);
  row.output().layout = Layout::RowMajor;
  const TensorSpec& input = row.input();
  if (input.tiled()) {
    // The attribute counts in the tensor's own rank, which a row does not show.
    const bool along_height = row.output().volume() * input.dim(-1) != input.volume() || row["dim"].integer(-1) == -2;
    row.op.params = ArgMax{along_height ? kLastDim - 1 : kLastDim};
    return;
  }
  ArgMax params{row["dim"] ? std::optional(kLastDim) : std::nullopt};
  if (row.record.cores > 0 && row.record.cores < row.board.grid.cores()) params.cores = row.record.cores;
  const std::string& sources = row.record.kernel_sources;
  params.two_readers = sources.find("interleaved_multicore") != sources.rfind("interleaved_multicore");
  row.op.params = params;
}

void read_outer_argmax(Row& row) {
  row.keep_inputs(1);
  row.assume_layout(Layout::Tile);
  const int shrunk = shrunk_dims(row).front();
  row.op.params = ArgMax{shrunk < 2 ? shrunk : row.input().dim(0) == 1 ? 0 : 1};
}

}  // namespace

std::vector<RowReader> row_readers(const ArgMax& /*op*/) {
  return {{{"ArgMax"}, read_argmax}, {{"ArgMaxNC"}, read_outer_argmax}};
}

}  // namespace tensim::runtime
