// Convolution in the IR: its call, its config, and the checks of its prepared weights.

#include "compiler/dialects/op_support.h"
#include "kernels/conv/conv2d/op.h"
#include "kernels/conv/window_call.h"

namespace tensim::compiler {
namespace {

kernels::ConvTuning tuning_of(plan::ConvTuningAttr config) {
  kernels::ConvTuning tuning{config.getActBlockH(), config.getBuffers(), config.getFullInnerDim()};
  const int64_t slices = config.getHeightSlices() + config.getWidthSlices();
  if (slices == 0) return tuning;
  tuning.slicing = {config.getHeightSlices() > 0 ? kernels::SliceAxis::Height : kernels::SliceAxis::Width, slices};
  tuning.slice_layout =
      config.getSlicesInBlocks() != 0 ? kernels::MemoryLayout::BlockSharded : kernels::MemoryLayout::HeightSharded;
  return tuning;
}

// A pointwise convolution is a matmul, which takes tiles.
bool prefers_tiles(plan::Conv2dOp op) {
  return window_of(op).is_pointwise() ||
         (op.getGroups() == 1 && shape_of(op.getInput()).back() >= kernels::kFewestTiledChannels);
}

template <typename Op>
kernels::Call conv_call(Op op, const kernels::Shape& spacing) {
  kernels::Conv2d params{.window = window_of(op), .groups = op.getGroups(), .spacing = spacing};
  if (const auto after = activations_of(op, kOnOutput); !after.empty()) params.activation = after[0];
  if (const plan::ConvTuningAttr config = op.getConvConfigAttr()) params.tuning = tuning_of(config);
  return call_of(op, params);
}

template <typename Op>
void set_conv_tuning(Op op, const kernels::Call& call) {
  const std::optional<kernels::ConvTuning>& tuning = call.as<kernels::Conv2d>()->tuning;
  if (!tuning) return;
  const auto slices = [&](kernels::SliceAxis axis) { return tuning->slicing.axis == axis ? tuning->slicing.count : 0; };
  op.setConvConfigAttr(plan::ConvTuningAttr::get(
      op.getContext(), tuning->act_block_h, tuning->buffers, tuning->full_inner_dim, slices(kernels::SliceAxis::Height),
      slices(kernels::SliceAxis::Width), tuning->slice_layout == kernels::MemoryLayout::BlockSharded ? 1 : 0));
}

LogicalResult verify_prepared_weights(Operation* op) {
  if (failed(expect_rank(op, "weights", op->getOperand(0), 4))) return failure();
  if (failed(expect_rank(op, "a result", op->getResult(0), 4))) return failure();
  return op->getNumOperands() > 1 ? expect_shape(op, "a scale", op->getOperand(1), shape_of(op->getResult(0)).back())
                                  : success();
}

}  // namespace

LogicalResult plan::ConvTuningAttr::verify(EmitError emitError, int64_t act_block_h, int64_t buffers,
                                           int64_t /*full_inner_dim*/, int64_t height_slices, int64_t width_slices,
                                           int64_t /*slices_in_blocks*/) {
  if (std::min(height_slices, width_slices) != 0)
    return emitError() << "a convolution is sliced along one side at most";
  if (act_block_h > 0 && (buffers == 1 || buffers == 2)) return success();
  return emitError() << "a convolution's act_block_h must be positive, and its buffers 1 or 2";
}

}  // namespace tensim::compiler
