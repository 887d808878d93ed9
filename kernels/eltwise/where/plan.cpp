// Which formats ttnn.where takes, and what it launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/eltwise/operands.h"
#include "kernels/eltwise/where/op.h"

namespace tensim::kernels {

Refusal refusal(const Where& params, const Call& call) {
  if (params.if_true && params.if_false && is_integer(call.outputs[0].dtype))
    return "two numbers give float32, not integers";
  const bool has_number = params.if_true || params.if_false;
  return has_number && call.input(Where::Condition).dtype != call.outputs[0].dtype
             ? "with a number as a branch, the condition must have the result's format"
             : nullptr;
}

std::optional<std::string> integer_refusal(const Where& params, const Call& call) {
  const bool has_words = is_among(call.input(Where::Condition).dtype, {DataType::Int32, DataType::UInt32});
  return unless_taken(call, has_words || (!params.if_true && !params.if_false));
}

void expand(const Where& params, Expansion& expansion) {
  check_broadcast(expansion.call());
  expansion.launch_in(Layout::Tile, params);
}

Description describe(const Where& /*params*/, const DeviceOp& /*op*/) { return {"Ternary", "where", CheckedOn::Both}; }

std::string approximation(const Where& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
