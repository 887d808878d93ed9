// Which chains TTNN takes, and on which integers.

#include <algorithm>
#include <cmath>

#include "kernels/core/costs.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/memory/to_memory/op.h"

namespace tensim::kernels {
namespace {

bool takes(const Activation& step, DataType type) {
  using enum DataType;
  using enum UnaryFunction;
  // clang-format off
  switch (step.function) {
    case Identity: case Typecast: case Abs: case Relu: case Relu6: case ReluMax: case ReluMin: return true;
    case Neg: case Clamp: case Signbit: case AbsInt32: case Gtz: case Ltz: case Gez: case Lez: return type == Int32;
    case BitwiseNot: case Maximum: case Minimum: case WhereScalars: case AddScalar: case SubtractScalar: case Rsub:
    case EqualScalar: case NotEqualScalar: case GreaterScalar: case LessScalar: case GreaterEqualScalar:
    case LessEqualScalar: return type == Int32 || type == UInt32;
    case Square: case LogicalNot: case Eqz: case Nez: case Fill: case BitwiseAnd: case BitwiseOr: case BitwiseXor:
    case ShiftLeft: case ShiftRight: return type != UInt8;
    case Power: return type != UInt8 && std::ranges::all_of(step.arguments, [](double power) {
      return power >= 0 && power == std::trunc(power);
    });
    default: return false;
  }
  // clang-format on
}

// ttnn.pow with a number, which has a way of its own for each of the smallest exponents.
void launch_power(Unary params, Expansion& expansion) {
  const double exponent = params.chain[0].arguments.at(0);
  if (exponent == 1) {
    expansion.launch(ToMemory());
    return;
  }
  if (is_integer(expansion.input().dtype)) {
    params.chain = {{UnaryFunction::PowerInteger}};
  } else if (exponent == 0) {
    params.chain = {{UnaryFunction::Fill}};
  } else if (exponent == 2 || exponent == 3) {
    params.chain[0].function = UnaryFunction::PowerIterative;
  }
  expansion.launch(params);
}

}  // namespace

Refusal refusal(const Unary& params, const Call& call) {
  using enum UnaryFunction;
  const TensorSpec& input = call.input(Unary::Input);
  const auto has = [&](std::initializer_list<UnaryFunction> functions) {
    return std::ranges::any_of(params.chain,
                               [&](const Activation& step) { return is_among(step.function, functions); });
  };
  const bool stands_alone =
      has({Identity, Hardswish}) || std::ranges::any_of(params.chain, has_own_kernel, &Activation::function);
  if (params.chain.empty()) return "the chain is empty";
  if (params.chain.size() > 1 && stands_alone) return "a chain cannot hold this function";
  if (std::ranges::any_of(params.chain, is_bitwise, &Activation::function) && !is_integer(input.dtype))
    return "bitwise functions take only integers";
  if (has({Softcap}) && !is_among(input.dtype, {DataType::BFloat16, DataType::Bfp8}))
    return "softcap takes only bfloat16 and bfloat8_b";
  if (has({AltComplexRotate90}) && input.dim(-1) % 2 != 0) return "the last dimension must be of pairs";
  if (params.is_dropout() && input.dtype != DataType::BFloat16) return "dropout takes only bfloat16";
  return params.is_dropout() && !input.tiled() && !input.sharded() ? "dropout's input must be tilized, or sharded"
                                                                   : nullptr;
}

std::optional<std::string> integer_refusal(const Unary& params, const Call& call) {
  const DataType type = call.input(Unary::Input).dtype;
  return unless_taken(call,
                      std::ranges::all_of(params.chain, [&](const Activation& step) { return takes(step, type); }));
}

void expand(const Unary& params, Expansion& expansion) {
  using enum UnaryFunction;
  if (std::ranges::count(params.chain, Softcap, &Activation::function) > 0 &&
      expansion.board().architecture != "blackhole")
    throw Error("TTNN has softcap only for Blackhole");
  if (params.is_only(Power)) {
    launch_power(params, expansion);
    return;
  }
  Unary launched = params;
  if (std::exchange(launched.keeps_bits, false)) launched.chain = {{Identity}};
  // These change from call to call, and decide no time.
  if (params.is_dropout() || params.is_only(Fill)) launched.chain[0].arguments.clear();
  expansion.launch(launched);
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
  if (params.is_dropout()) return {"Dropout", "", CheckedOn::Neither};
  if (params.is_integer_power()) return {"PowInt", "", CheckedOn::Neither};
  kernels.insert(kernels.end(), {"reader_unary", "writer_unary", "eltwise_sfpu", "eltwise_sfpu_metal2",
                                 "eltwise_identity_kernel", "where_tss_kernel", "hardswish_kernel", "logsigmoid_kernel",
                                 "logit_kernel", "lgamma_kernel", "lgamma_fast_kernel", "mac_tss_kernel"});
  std::string detail;
  for (const Activation& step : params.chain) detail += (detail.empty() ? "" : ", ") + to_string(step.function);
  return {"Unary", detail, CheckedOn::Both, kernels};
}

std::string approximation(const Unary& params, const DeviceOp& /*op*/, const sim::Board& board) {
  return borrowed_costs(params.chain, board);
}

}  // namespace tensim::kernels
