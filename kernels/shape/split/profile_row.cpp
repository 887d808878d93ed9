// Rows of splits.

#include "kernels/shape/split/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

std::vector<RowReader> row_readers(const Split& /*op*/) { return {{{"Split"}, read_plain<Split>}}; }

}  // namespace tensim::runtime
