// The kernels write only the rows whose experts are on the line, so a new output is cleared first.

#include "kernels/collectives/all_to_all_combine/op.h"
#include "kernels/collectives/workers.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/eltwise/unary/op.h"

namespace tensim::kernels {

Refusal refusal(const AllToAllCombine& params, const Call& call) {
  if (params.rows == ExpertRows::Packed) return nullptr;
  if (call.outputs[0].sharded()) return "the combined tokens cannot be sharded";
  return routed_operand_refusal(call.input(AllToAllCombine::Input),
                                {call.input(AllToAllCombine::Metadata), call.input(AllToAllCombine::Mapping)});
}

void expand(const AllToAllCombine& params, Expansion& expansion) {
  const TensorSpec& output = expansion.output();
  if (params.rows != ExpertRows::Packed && !expansion.call().has(AllToAllCombine::Output)) {
    expansion.approximate("clearing its result is timed as a unary op");
    expansion.launch(Unary{{{.function = UnaryFunction::Fill}}}, {output}, output);
  }
  DeviceOp op(expansion.call(), params);
  op.drop_from(AllToAllCombine::Output);
  expansion.launch(op);
}

Description describe(const AllToAllCombine& params, const DeviceOp& /*op*/) {
  return {params.rows == ExpertRows::Packed ? "SelectiveReduceCombine" : "AllToAllCombine", to_string(params.group)};
}

std::string approximation(const AllToAllCombine& params, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  std::string text = params.routing.approximation();
  if (params.rows == ExpertRows::Packed)
    add_approximation(text, "one core for each link sends whole tokens, where several send parts through a mux");
  return text;
}

}  // namespace tensim::kernels
