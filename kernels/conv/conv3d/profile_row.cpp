// No profile with a row of this op has been seen, so none is read.

#include "kernels/conv/conv3d/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

std::vector<RowReader> row_readers(const kernels::Conv3d& /*op*/) { return {}; }

}  // namespace tensim::runtime
