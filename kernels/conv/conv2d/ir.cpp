// Convolution in the IR: its call, its config, and the checks of its prepared weights.

#include "compiler/dialects/op_support.h"
#include "kernels/conv/conv2d/op.h"
#include "kernels/conv/window_call.h"

namespace tensim::compiler {
namespace {

template <typename Op>
kernels::Call conv_call(Op op, const kernels::Shape& spacing) {
  kernels::Conv2d params{.window = window_of(op), .groups = op.getGroups(), .spacing = spacing};
  if (const auto after = activations_of(op, kOnOutput); !after.empty()) params.activation = after[0];
  if (const plan::ConvTuningAttr config = op.getConvConfigAttr())
    params.tuning = {config.getActBlockH(), config.getBuffers()};
  return call_of(op, params);
}

template <typename Op>
void set_conv_tuning(Op op, const kernels::Call& call) {
  if (const std::optional<kernels::ConvTuning>& tuning = call.as<kernels::Conv2d>()->tuning)
    op.setConvConfigAttr(plan::ConvTuningAttr::get(op.getContext(), tuning->act_block_h, tuning->buffers));
}

LogicalResult verify_prepared_weights(Operation* op) {
  if (failed(expect_rank(op, "weights", op->getOperand(0), 4))) return failure();
  if (failed(expect_rank(op, "a result", op->getResult(0), 4))) return failure();
  return op->getNumOperands() > 1 ? expect_shape(op, "a scale", op->getOperand(1), shape_of(op->getResult(0)).back())
                                  : success();
}

}  // namespace

LogicalResult plan::ConvTuningAttr::verify(EmitError emitError, int64_t act_block_h, int64_t buffers) {
  if (act_block_h > 0 && (buffers == 1 || buffers == 2)) return success();
  return emitError() << "a convolution's act_block_h must be positive, and its buffers 1 or 2";
}

}  // namespace tensim::compiler
