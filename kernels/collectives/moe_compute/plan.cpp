// The launches of the fused experts.

#include "kernels/collectives/all_to_all_combine/op.h"
#include "kernels/collectives/moe_compute/op.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

Refusal refusal(const MoeCompute& /*params*/, const Call& call) {
  if (!call.input(MoeCompute::GateAndUp).tiled() || !call.input(MoeCompute::Down).tiled())
    return "the weights must be tilized";
  return routed_operand_refusal(call.input(MoeCompute::Input),
                                {call.input(MoeCompute::Indices), call.input(MoeCompute::Mapping)});
}

void expand(const MoeCompute& params, Expansion& expansion) {
  DeviceOp op(expansion.call(), params.experts);
  if (params.group.chips() == 1) {
    expansion.launch(op);
    return;
  }
  expansion.approximate("the combine is timed after the experts, where it overlaps them");
  const TensorSpec combined = op.outputs.back();
  op.outputs.pop_back();
  expansion.launch(op);
  const Routing routing = even_routing(params.group, expansion.input(MoeCompute::Indices).dim(-1));
  // It reads no operand. The rows that it sends are one of the call's outputs, and would count twice in L1 as an input.
  expansion.launch(AllToAllCombine{params.group, routing, ExpertRows::Packed}, {expansion.input()}, combined);
}

Description describe(const DeviceExperts& params, const DeviceOp& op) {
  return {params.is_gpt ? "MoEGPT" : "MoECompute", fmt::format("{} experts", op.input(DeviceExperts::Down).dim(2))};
}

std::string approximation(const DeviceExperts& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return Routing().approximation();
}

}  // namespace tensim::kernels
