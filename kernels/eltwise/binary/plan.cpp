// Which operands and activations TTNN's binary ops take, and what they launch.

#include <algorithm>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/operands.h"

namespace tensim::kernels {
namespace {

bool takes(BinaryFunction function, DataType type) {
  using enum DataType;
  using enum BinaryFunction;
  // clang-format off
  switch (function) {
    case Equal: case NotEqual: case Less: case LessEqual: case Greater: case GreaterEqual: return true;
    case Power: case Atan2: return false;
    case Divide: case Fmod: return type == Int32;
    case Maximum: case Minimum: case Remainder: return type == Int32 || type == UInt32;
    default: return type != UInt8;
  }
  // clang-format on
}

}  // namespace

Refusal refusal(const Binary& params, const Call& call) {
  using enum BinaryFunction;
  if (params.function >= BitwiseAnd && params.function <= ShiftRight && !is_integer(call.input(Binary::Lhs).dtype))
    return "bitwise functions take only integers";
  std::vector<Activation> steps = params.on_output;
  for (const std::vector<Activation>* chain : {&params.on_a, &params.on_b})
    steps.insert(steps.end(), chain->begin(), chain->end());
  if (std::ranges::count(steps, UnaryFunction::LogSigmoid, &Activation::function) > 0)
    return "log_sigmoid is a kernel of its own";
  const bool does_more = !steps.empty() || call.outputs[0].dtype != call.input(Binary::Lhs).dtype;
  return params.function == Fmod && does_more ? "fmod takes no activations, and keeps its input's format" : nullptr;
}

std::optional<std::string> integer_refusal(const Binary& params, const Call& call) {
  const DataType type = call.input(Binary::Lhs).dtype;
  if (call.has(Binary::Rhs) && call.input(Binary::Rhs).dtype != type) return "integers mix with no other format";
  return unless_taken(call, takes(params.function, type));
}

void expand(const Binary& params, Expansion& expansion) {
  check_broadcast(expansion.call());
  expansion.launch_in(Layout::Tile, params);
}

std::vector<Call> choices(const Binary& /*params*/, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  return elementwise_choices(call, board, context, /*only_first=*/false);
}

std::optional<std::string> placement_refusal(const Binary& /*params*/, const Call& /*call*/) { return std::nullopt; }

Description describe(const Binary& params, const DeviceOp& /*op*/) {
  return {params.legacy ? "Binary" : "BinaryNg", to_string(params.function),
          params.legacy ? CheckedOn::Blackhole : CheckedOn::Both};
}

std::string approximation(const Binary& params, const DeviceOp& /*op*/, const sim::Board& board) {
  std::vector<Activation> steps;
  for (const auto* chain : {&params.on_a, &params.on_b, &params.on_output})
    steps.insert(steps.end(), chain->begin(), chain->end());
  return borrowed_costs(steps, board);
}

}  // namespace tensim::kernels
