// How a padded slice appears in reports.

#include "kernels/conv/padded_slice/op.h"
#include "kernels/core/description.h"

namespace tensim::kernels {

Description describe(const PaddedSlice& /*params*/, const DeviceOp& /*op*/) {
  return {"PaddedSlice", "", CheckedOn::Blackhole};
}

std::string approximation(const PaddedSlice& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
