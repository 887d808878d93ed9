// The one launch of a dispatch.

#include "kernels/collectives/all_to_all_dispatch/op.h"
#include "kernels/collectives/workers.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

Refusal refusal(const AllToAllDispatch& /*params*/, const Call& call) {
  if (call.outputs[0].sharded()) return "the dispatched tokens cannot be sharded";
  if (call.has(AllToAllDispatch::Scores) && routed_operand_refusal(call.input(AllToAllDispatch::Scores), {}) != nullptr)
    return "the scores must be bfloat16, and row-major";
  return routed_operand_refusal(call.input(AllToAllDispatch::Input),
                                {call.input(AllToAllDispatch::Indices), call.input(AllToAllDispatch::Mapping)});
}

void expand(const AllToAllDispatch& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const AllToAllDispatch& params, const DeviceOp& op) {
  return {op.has(AllToAllDispatch::Scores) ? "AllToAllDispatchMetadata" : "AllToAllDispatch", to_string(params.group)};
}

std::string approximation(const AllToAllDispatch& params, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return params.routing.approximation();
}

}  // namespace tensim::kernels
