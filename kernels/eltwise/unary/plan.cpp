// Which chains TTNN takes, and on which integers.

#include <algorithm>
#include <cmath>

#include "kernels/core/costs.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/eltwise/unary/op.h"

namespace tensim::kernels {
namespace {

bool takes(const Activation& step, DataType type) {
  using enum DataType;
  using enum UnaryFunction;
  // clang-format off
  switch (step.function) {
    case Identity: case Typecast: case Abs: case Relu: case Relu6: return true;
    case Neg: case Clamp: case Signbit: return type == Int32;
    case BitwiseNot: return type == Int32 || type == UInt32;
    case Square: case LogicalNot: return type != UInt8;
    case Power: return type != UInt8 && std::ranges::all_of(step.arguments, [](double power) {
      return power >= 0 && power == std::trunc(power);
    });
    default: return false;
  }
  // clang-format on
}

}  // namespace

Refusal refusal(const Unary& params, const Call& /*call*/) {
  using enum UnaryFunction;
  const auto stands_alone = [](const Activation& step) {
    return is_among(step.function, {Identity, Hardswish, LogSigmoid});
  };
  return params.chain.size() > 1 && std::ranges::any_of(params.chain, stands_alone)
             ? "a chain cannot hold this function"
             : nullptr;
}

std::optional<std::string> integer_refusal(const Unary& params, const Call& call) {
  const DataType type = call.input(Unary::Input).dtype;
  return unless_taken(call,
                      std::ranges::all_of(params.chain, [&](const Activation& step) { return takes(step, type); }));
}

void expand(const Unary& params, Expansion& expansion) {
  expansion.launch(params.keeps_bits ? Unary{{{UnaryFunction::Identity}}} : params);
}

std::vector<Call> choices(const Unary& /*params*/, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  return elementwise_choices(call, board, context, /*only_first=*/true);
}

std::optional<std::string> placement_refusal(const Unary& params, const Call& call) {
  const bool reshards = call.input(Unary::Input).memory.layout != call.outputs[0].memory.layout;
  if (params.is_typecast() && !params.keeps_bits && reshards)
    return "a typecast's input and output must be sharded alike";
  return std::nullopt;
}

Description describe(const Unary& params, const DeviceOp& op) {
  std::vector<std::string_view> kernels = {"reader_unary_interleaved_start_id", "writer_unary_interleaved_start_id",
                                           "reader_unary_sharded", "writer_unary_sharded"};
  if (params.is_typecast()) {
    kernels.insert(kernels.end(), {"eltwise_typecast", "reader_unary_interleaved_start_id_metal2",
                                   "writer_unary_interleaved_start_id_metal2", "reader_unary_sharded_metal2",
                                   "reader_typecast_rm_chunked", "writer_typecast_rm_chunked"});
    return {"Typecast", "to " + to_string(op.outputs[0].dtype), CheckedOn::Both, kernels};
  }
  kernels.insert(kernels.end(),
                 {"reader_unary", "writer_unary", "eltwise_sfpu", "eltwise_sfpu_metal2", "eltwise_identity_kernel",
                  "where_tss_kernel", "hardswish_kernel", "logsigmoid_kernel"});
  std::string detail;
  for (const Activation& step : params.chain) detail += (detail.empty() ? "" : ", ") + to_string(step.function);
  return {"Unary", detail, CheckedOn::Both, kernels};
}

std::string approximation(const Unary& params, const DeviceOp& /*op*/, const sim::Board& board) {
  return borrowed_costs(params.chain, board);
}

}  // namespace tensim::kernels
