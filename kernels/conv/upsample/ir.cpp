// Upsampling in the IR: its call, and the form that TTNN needs.

#include "compiler/dialects/op_support.h"
#include "kernels/conv/upsample/op.h"

namespace tensim::compiler {
namespace {

kernels::Call upsample_call(plan::UpsampleOp op) {
  const DimsRef scale = op.getScaleFactor();
  return call_of(op, kernels::Upsample{scale.front(), scale.back(), op.getMode() == "bilinear"});
}

// It takes bf16, and channels in multiples of 32.
Value shape_bilinear(ttir::UpsampleOp op, GraphBuilder& graph) {
  const int64_t channels = shape_of(op)[3];
  const int64_t width = round_up(channels, kernels::kTileSide);
  if (op.getMode() != "bilinear" || (element_of(op).isBF16() && width == channels)) return nullptr;
  const Value image = graph.widened(graph.typecast(op.getInput(), graph.builder().getBF16Type()), width);
  Value result = graph.remake(op, image, join({shape_of(op).drop_back(), width}));
  result.setType(type_of(result).clone(element_of(image)));
  return graph.typecast(graph.slice(result, 3, {0, channels}), element_of(op));
}

}  // namespace

}  // namespace tensim::compiler
