// How minimal_matmul appears in reports.

#include "kernels/core/description.h"
#include "kernels/matmul/minimal_matmul/op.h"

namespace tensim::kernels {

Description describe(const MinimalMatmul& /*params*/, const DeviceOp& /*op*/) {
  return {"MinimalMatmul", "", CheckedOn::Both};
}

std::string approximation(const MinimalMatmul& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
