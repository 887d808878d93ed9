// What the op takes, and its one launch.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/eltwise/plus_one/op.h"

namespace tensim::kernels {

Refusal refusal(const PlusOne& /*params*/, const Call& call) {
  const TensorSpec& input = call.inputs[0];
  const bool is_taken = !input.tiled() && is_among(input.dtype, {DataType::Int32, DataType::UInt32});
  return is_taken ? nullptr : "the input must be row-major int32 or uint32";
}

void expand(const PlusOne& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const PlusOne& /*params*/, const DeviceOp& /*op*/) {
  return {.name = "PlusOne", .checked = CheckedOn::Blackhole, .kernels = {"reader_plusone_interleaved"}};
}

std::string approximation(const PlusOne& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
