// Rows of sort.

#include "kernels/reduction/sort/op.h"
#include "runtime/device_profile/release.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_sort(Row& row) {
  row.keep_inputs(1);
  row.op.params = Sort{ran_modelled_release(row)};
}

}  // namespace

std::vector<RowReader> row_readers(const Sort& /*op*/) { return {{{"Sort"}, read_sort}}; }

}  // namespace tensim::runtime
