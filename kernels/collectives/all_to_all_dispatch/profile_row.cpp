// Rows of dispatches. A row does not say where its tokens went.

#include "kernels/collectives/all_to_all_dispatch/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_dispatch(Row& row) {
  row.keep_inputs(3);
  row.op.outputs = {row.output(0), row.output(1)};
  const ChipGroup group = read_group(row, row.output().rows() / std::max<int64_t>(row.input().rows(), 1));
  Routing routing = even_routing(group, row.input(1).dim(-1));
  routing.lines = static_cast<int>(std::max<int64_t>(row.input(2).dim(-1) / group.chips(), 1));
  row.op.params = AllToAllDispatch{group, routing};
}

}  // namespace

std::vector<RowReader> row_readers(const AllToAllDispatch& /*op*/) { return {{{"AllToAllDispatch"}, read_dispatch}}; }

}  // namespace tensim::runtime
