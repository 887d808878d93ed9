// Rows that fill padding.

#include "kernels/shape/fill_pad/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

std::vector<RowReader> row_readers(const FillPad& /*op*/) { return {{{"FillPad"}, read_plain<FillPad>}}; }

}  // namespace tensim::runtime
