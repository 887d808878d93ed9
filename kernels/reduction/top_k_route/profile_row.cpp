// Rows of the three launches.

#include "kernels/reduction/top_k_route/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_route_preparation(Row& row) {
  row.keep_inputs(1);
  row.op.params = TopKRoute{TopKRouteStage::Prepare};
}

void read_route_selection(Row& row) {
  row.keep_inputs(1);
  row.op.outputs = {row.output(row.op.outputs.size() - 1)};
  row.assume_layout(Layout::RowMajor);
  // Only so much of each row is searched.
  int64_t& width = row.input().shape.back();
  width = std::clamp<int64_t>(row["valid_length"].integer(width), 1, width);
  row.input().padded_to.clear();
  row.op.params = TopKRoute{TopKRouteStage::Select};
}

void read_route_gathering(Row& row) {
  row.keep_inputs(2);
  row.op.params = TopKRoute{TopKRouteStage::Gather};
}

}  // namespace

std::vector<RowReader> row_readers(const TopKRoute& /*op*/) {
  return {{{"TopkRoutePrep"}, read_route_preparation},
          {{"TopkLargeIndices"}, read_route_selection},
          {{"TopkRouteFinish"}, read_route_gathering}};
}

}  // namespace tensim::runtime
