// How a move appears in reports.

#include "kernels/core/description.h"
#include "kernels/memory/move/op.h"

namespace tensim::kernels {

Description describe(const Move& /*params*/, const DeviceOp& /*op*/) { return {"Move", "", CheckedOn::Blackhole}; }

std::string approximation(const Move& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
