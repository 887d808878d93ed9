// A row shows four dimensions of the packed weights, which leaves out how many experts they are.

#include "kernels/collectives/moe_compute/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

std::vector<RowReader> row_readers(const kernels::DeviceExperts& /*op*/) { return {}; }

}  // namespace tensim::runtime
