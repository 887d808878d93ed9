// No row of a device profile holds the calls of a user's kernels.

#include "kernels/custom/custom/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

std::vector<RowReader> row_readers(const Custom& /*op*/) { return {}; }

}  // namespace tensim::runtime
