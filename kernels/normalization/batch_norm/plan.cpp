// The shapes and formats that a batch norm takes, and its one launch.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/normalization/batch_norm/op.h"

namespace tensim::kernels {

Shape batch_norm_shape(const std::vector<ShapeRef>& operands, int64_t channel_dim) {
  const ShapeRef shape = operands[0];
  expect_one_each(operands, shape[axis_of(shape, channel_dim)]);
  return copy_of(shape);
}

Refusal refusal(const BatchNorm& /*params*/, const Call& call) {
  return is_block_float(call.input(BatchNorm::Input).dtype) ? "a batch norm takes no block formats" : nullptr;
}

void expand(const BatchNorm& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const BatchNorm& /*params*/, const DeviceOp& /*op*/) {
  return {.name = "BatchNorm",
          .kernels = {"reader_batch_norm", "writer_batch_norm", "batch_norm_kernel", "batch_norm_sfpu_kernel"}};
}

std::string approximation(const BatchNorm& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
