// Rows of moves, and of folds.

#include "kernels/memory/move/op.h"
#include "kernels/shape/slice/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// A fold regroups pixels within each shard, or else reads them in batches, as a slice of rows does.
void read_fold(Row& row) {
  row.keep_inputs(1);
  row.op.outputs = row.op.inputs;
  row.op.params =
      row.input().in_l1_shards() ? Params<DeviceOpType>(Move{}) : Slice{Shape(kRowRank, 0), Shape(kRowRank, 1)};
}

}  // namespace

std::vector<RowReader> row_readers(const Move& /*op*/) {
  return {{{"Move"}, read_plain<Move>}, {{"Fold"}, read_fold, "timed as a copy"}};
}

}  // namespace tensim::runtime
