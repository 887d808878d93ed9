// Rows of reduce-scatters.

#include <algorithm>

#include "kernels/collectives/reduce_scatter/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// The other outputs hold partial sums.
void read_reduce_scatter(Row& row) {
  row.keep_inputs(1);
  row.op.outputs = {std::ranges::min(row.op.outputs, {}, &TensorSpec::volume)};
  const auto [dim, chips] = growth(row.output(), row.input());
  const ChipGroup group = read_group(row, chips);
  // The second mux is the latest change that a row shows.
  const bool ends_together = group.ring && row.ran_kernel("ring_reduce_scatter") && !row.ran_kernel("tt_fabric_mux_v2");
  row.op.params = ReduceScatter{group, dim, read_workers(row), ends_together};
}

}  // namespace

std::vector<RowReader> row_readers(const ReduceScatter& /*op*/) {
  return {{{"ReduceScatterMinimalAsync", "ReduceScatter", "ReduceScatterAsync"}, read_reduce_scatter},
          {{"ReduceScatterMinimalDirect", "StridedReduceScatterAsync", "LlamaReduceScatter"},
           read_reduce_scatter,
           "timed with the kernels of ReduceScatter"}};
}

}  // namespace tensim::runtime
