// How a split appears in reports.

#include "kernels/core/description.h"
#include "kernels/shape/split/op.h"

namespace tensim::kernels {

Description describe(const Split& /*params*/, const DeviceOp& /*op*/) { return {"Split", "", CheckedOn::Blackhole}; }

std::string approximation(const Split& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
