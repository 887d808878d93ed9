// How minimal_matmul appears in reports.

#include "kernels/core/description.h"
#include "kernels/matmul/minimal_matmul/op.h"

namespace tensim::kernels {

Description describe(const MinimalMatmul& /*params*/, const DeviceOp& /*op*/) {
  return {"MinimalMatmul",
          "",
          CheckedOn::Both,
          {"compute", "compute_metal2", "dm_in0_sender", "dm_in0_sender_metal2", "dm_in1_sender_out",
           "dm_in1_sender_out_metal2"}};
}

std::string approximation(const MinimalMatmul& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
