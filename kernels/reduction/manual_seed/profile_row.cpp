// Rows of seeding.

#include "kernels/reduction/manual_seed/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_manual_seed(Row& row) {
  row.op.outputs = {row.input()};
  row.op.params = ManualSeed{std::max<int64_t>(row.record.cores, 1)};
}

}  // namespace

std::vector<RowReader> row_readers(const ManualSeed& /*op*/) { return {{{"ManualSeed"}, read_manual_seed}}; }

}  // namespace tensim::runtime
