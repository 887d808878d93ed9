// Rows of padded slices.

#include "kernels/conv/padded_slice/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

std::vector<RowReader> row_readers(const PaddedSlice& /*op*/) { return {{{"PaddedSlice"}, read_box<PaddedSlice>}}; }

}  // namespace tensim::runtime
