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
  row.op.params = ReduceScatter{read_group(row, chips), dim, read_workers(row)};
}

}  // namespace

std::vector<RowReader> row_readers(const ReduceScatter& /*op*/) {
  return {{{"ReduceScatterMinimalAsync", "ReduceScatter", "ReduceScatterAsync"}, read_reduce_scatter},
          {{"ReduceScatterMinimalDirect", "StridedReduceScatterAsync", "LlamaReduceScatter"},
           read_reduce_scatter,
           "timed with the kernels of ReduceScatter"}};
}

}  // namespace tensim::runtime
