// Rows of all-to-alls.

#include "kernels/collectives/all_to_all/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_all_to_all(Row& row) {
  row.keep_inputs(1);
  row.op.outputs = {row.op.outputs.back()};
  const auto [joined, chips] = growth(row.input(), row.output());
  row.op.params = AllToAll{read_group(row, chips), growth(row.output(), row.input()).first, joined};
}

}  // namespace

std::vector<RowReader> row_readers(const AllToAll& /*op*/) {
  return {{{"AllToAllAsync", "AllToAllAsyncGeneric"}, read_all_to_all}};
}

}  // namespace tensim::runtime
