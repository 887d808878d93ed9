// What minimal_matmul takes, and its one launch.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/matmul/minimal_matmul/op.h"

namespace tensim::kernels {

Refusal refusal(const MinimalMatmul& params, const Call& call) {
  if (!std::ranges::all_of(call.inputs, &TensorSpec::tiled)) return "its tensors must be tiled";
  if (call.input(MinimalMatmul::B).batches() > 1) return "the weights must be one matrix";
  const bool divides = params.block_m % params.subblock_h == 0 && params.block_n % params.subblock_w == 0;
  return divides ? nullptr : "a subblock must divide the block";
}

void expand(const MinimalMatmul& params, Expansion& expansion) { expansion.launch(params); }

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
