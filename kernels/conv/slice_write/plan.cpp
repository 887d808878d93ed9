// How writing a slice appears in reports.

#include "kernels/conv/slice_write/op.h"
#include "kernels/core/description.h"

namespace tensim::kernels {

Description describe(const SliceWrite& /*params*/, const DeviceOp& /*op*/) {
  return {"SliceWrite", "", CheckedOn::Blackhole, {"reader_unary_sharded", "slice_write_writer_interleaved"}};
}

std::string approximation(const SliceWrite& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
