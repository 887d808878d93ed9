// Attention for decode in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/attention/attention.h"
#include "kernels/attention/sdpa_decode/op.h"

namespace tensim::compiler {
namespace {

kernels::Shape decode_shape(Operation* op, bool paged) {
  using enum kernels::AttentionForm;
  return attention_shape(operand_shapes(op), paged ? PagedDecode : Decode, std::nullopt);
}

// A mask takes the place of the causal one.
template <typename Op>
kernels::Call decode_call(Op op, bool paged) {
  const kernels::SdpaDecode params{.scale = op.getScale(),
                                   .paged = paged,
                                   .causal = op.getIsCausal() && !op.getMask(),
                                   .sliding_window = op.getSlidingWindowSize()};
  return call_of(
      op, params,
      {op.getQuery(), op.getKey(), op.getValue(), op.getMask(), op.getPositions(), op.getPageTable(), op.getSink()});
}

}  // namespace

}  // namespace tensim::compiler
