// Which operands TTNN's ternary op takes.

#include <algorithm>

#include "kernels/core/costs.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/eltwise/elementwise.h"
#include "kernels/eltwise/ternary/op.h"

namespace tensim::kernels {

std::string to_string(TernaryFunction function) { return snake_case(boost::describe::enum_to_string(function, "")); }

Refusal refusal(const Ternary& params, const Call& call) {
  using enum TernaryFunction;
  const TensorSpec& input = call.input(Ternary::Input);
  if (!input.tiled() && !input.sharded()) return "its tensors must be tilized, or sharded";
  const bool mixes = std::ranges::count(call.inputs, input.dtype, &TensorSpec::dtype) != std::ssize(call.inputs);
  if (mixes && !is_among(params.function, {Lerp, Mac})) return "all operands must have the same format";
  return params.function == SnakeBeta && is_block_float(input.dtype) ? "it takes no block formats" : nullptr;
}

std::optional<std::string> integer_refusal(const Ternary& params, const Call& call) {
  const DataType dtype = call.input(Ternary::Input).dtype;
  if (!is_integer(dtype)) return "integers mix with no other format";
  return unless_taken(
      call, params.function == TernaryFunction::Addcmul && is_among(dtype, {DataType::Int32, DataType::UInt32}));
}

void expand(const Ternary& params, Expansion& expansion) {
  check_broadcast(expansion.call());
  expansion.launch_in(expansion.input().layout, params);
}

Description describe(const Ternary& params, const DeviceOp& /*op*/) {
  return {"Ternary", to_string(params.function), CheckedOn::Neither};
}

std::string approximation(const Ternary& params, const DeviceOp& op, const sim::Board& board) {
  std::string text = borrowed_costs("ternary_" + to_string(params.function), board);
  if (!is_among(params.function, {TernaryFunction::Addcmul, TernaryFunction::Addcdiv})) return text;
  Spread widest = Spread::None;
  for (const TensorSpec& input : op.inputs) widest = std::max(widest, spread_of(input, op.outputs[0]));
  if (is_integer(op.inputs[0].dtype)) add_approximation(text, "integers are timed as floats");
  if (widest == Spread::Row && compute_can_spread(op))
    add_approximation(text, "with a row, TTNN's kernel uses the matrix unit, and is timed as the one on the SFPU");
  return text;
}

}  // namespace tensim::kernels
