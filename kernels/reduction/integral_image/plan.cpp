// How an integral image appears in reports.

#include "kernels/core/description.h"
#include "kernels/reduction/integral_image/op.h"

namespace tensim::kernels {

Description describe(const IntegralImage& /*params*/, const DeviceOp& /*op*/) {
  return {"IntImg", "", CheckedOn::Blackhole};
}

std::string approximation(const IntegralImage& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
