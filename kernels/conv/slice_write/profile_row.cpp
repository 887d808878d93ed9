// Rows that write a slice.

#include "kernels/conv/slice_write/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

std::vector<RowReader> row_readers(const SliceWrite& /*op*/) { return {{{"SliceWrite"}, read_box<SliceWrite>}}; }

}  // namespace tensim::runtime
