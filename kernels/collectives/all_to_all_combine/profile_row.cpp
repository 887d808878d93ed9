// Rows of combines. A row does not say where its tokens went.

#include "kernels/collectives/all_to_all_combine/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// A row has the mapping before the metadata.
void read_combine(Row& row) {
  row.keep_inputs(3);
  std::swap(row.input(1), row.input(2));
  const TensorSpec& metadata = row.input(1);
  const ChipGroup group = read_group(row, metadata.volume() / std::max<int64_t>(row.output().rows(), 1));
  Routing routing = even_routing(group, metadata.dim(-1));
  routing.lines = static_cast<int>(std::max<int64_t>(row.input(2).dim(-1) / group.chips(), 1));
  row.op.params =
      AllToAllCombine{group, routing, row["locally_reduced"].flag() ? ExpertRows::OneSum : ExpertRows::EveryToken};
}

}  // namespace

std::vector<RowReader> row_readers(const AllToAllCombine& /*op*/) { return {{{"AllToAllCombine"}, read_combine}}; }

}  // namespace tensim::runtime
