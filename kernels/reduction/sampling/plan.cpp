// How sampling appears in reports.

#include "kernels/core/description.h"
#include "kernels/reduction/sampling/op.h"

namespace tensim::kernels {

Description describe(const Sampling& /*params*/, const DeviceOp& /*op*/) {
  return {"Sampling", "", CheckedOn::Neither, {"reader_values_indices_tensor", "sampling", "writer_interleaved"}};
}

std::string approximation(const Sampling& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return "timed as if the likeliest token were drawn at once";
}

}  // namespace tensim::kernels
