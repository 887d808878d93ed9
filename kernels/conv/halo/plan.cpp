// How a halo appears in reports.

#include "kernels/conv/halo/op.h"
#include "kernels/core/description.h"

namespace tensim::kernels {

Description describe(const Halo& /*params*/, const DeviceOp& /*op*/) { return {"Halo", "", CheckedOn::Blackhole}; }

std::string approximation(const Halo& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
