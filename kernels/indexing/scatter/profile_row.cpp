// Rows of scatters.

#include "kernels/indexing/scatter/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

std::vector<RowReader> row_readers(const Scatter& /*op*/) { return {{{"Scatter"}, read_along_last_dim<Scatter, 3>}}; }

}  // namespace tensim::runtime
