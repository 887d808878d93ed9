// How the op appears in reports.

#include "kernels/core/description.h"
#include "kernels/eltwise/plus_one/op.h"

namespace tensim::kernels {

Description describe(const PlusOne& /*params*/, const DeviceOp& /*op*/) {
  return {.name = "PlusOne", .checked = CheckedOn::Blackhole, .kernels = {"reader_plusone_interleaved"}};
}

std::string approximation(const PlusOne& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
