// Which operands and activations TTNN's binary ops take, and what they launch.

#include <algorithm>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/operands.h"
#include "kernels/eltwise/unary/op.h"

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

// With a number and nothing fused, TTNN hands some functions to its unary op. Each is timed as one of like steps.
std::optional<UnaryFunction> unary_form(const Binary& params, const Call& call) {
  using enum BinaryFunction;
  const DataType dtype = call.input(Binary::Lhs).dtype;
  const bool fuses = !params.on_a.empty() || !params.on_b.empty() || !params.on_output.empty();
  if (!params.scalar || fuses || dtype != call.outputs[0].dtype) return std::nullopt;
  if (is_among(params.function, {Maximum, Minimum})) return UnaryFunction::Clamp;
  if (is_among(params.function, {Remainder, Fmod}) && !is_integer(dtype)) return UnaryFunction::Floor;
  const bool is_bitwise = params.function >= BitwiseAnd && params.function <= ShiftRight;
  if (is_bitwise && !params.logical_shift) return UnaryFunction::BitwiseNot;
  return std::nullopt;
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
  if (const std::optional<UnaryFunction> function = unary_form(params, expansion.call())) {
    expansion.approximate(
        fmt::format("{} with a number is timed as {}", to_string(params.function), to_string(*function)));
    expansion.launch(Unary{{{*function}}});
    return;
  }
  const auto in_whole_rows = [](const TensorSpec& tensor) { return !tensor.tiled() && !tensor.sharded(); };
  if (!params.legacy && std::ranges::all_of(expansion.call().inputs, in_whole_rows) && !expansion.output().tiled()) {
    expansion.launch(params);
  } else {
    expansion.launch_in(Layout::Tile, params);
  }
}

std::vector<Call> choices(const Binary& /*params*/, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  return elementwise_choices(call, board, context, /*only_first=*/false);
}

std::optional<std::string> placement_refusal(const Binary& /*params*/, const Call& /*call*/) { return std::nullopt; }

Description describe(const Binary& params, const DeviceOp& /*op*/) {
  if (params.legacy) return {"Binary", to_string(params.function), CheckedOn::Blackhole};
  // clang-format off
  return {"BinaryNg", to_string(params.function), CheckedOn::Both, {
      "eltwise_binary", "eltwise_binary_col_bcast", "eltwise_binary_no_bcast", "eltwise_binary_row_bcast",
      "eltwise_binary_row_col_bcast", "eltwise_binary_scalar", "eltwise_binary_scalar_bcast", "eltwise_binary_sfpu",
      "eltwise_binary_sfpu_col_bcast", "eltwise_binary_sfpu_no_bcast", "eltwise_binary_sfpu_row_bcast",
      "eltwise_binary_sfpu_row_col_bcast", "eltwise_binary_sfpu_scalar", "eltwise_binary_sfpu_scalar_bcast",
      "eltwise_where_no_bcast", "eltwise_where_sfpu", "eltwise_where_sfpu_row_bcast",
      "eltwise_where_sfpu_row_col_bcast", "eltwise_where_sfpu_scalar", "reader_interleaved_col_bcast",
      "reader_interleaved_no_bcast", "reader_interleaved_rm_col_bcast", "reader_interleaved_rm_no_bcast",
      "reader_interleaved_rm_row_bcast", "reader_interleaved_rm_row_col_mixed_bcast",
      "reader_interleaved_rm_scalar_bcast", "reader_interleaved_rm_scalar_op", "reader_interleaved_row_bcast",
      "reader_interleaved_row_col_mixed_bcast", "reader_interleaved_scalar_bcast", "writer_interleaved_no_bcast",
      "writer_interleaved_rm_no_bcast", "writer_interleaved_scalar"}};
  // clang-format on
}

std::string approximation(const Binary& params, const DeviceOp& /*op*/, const sim::Board& board) {
  std::vector<Activation> steps;
  for (const auto* chain : {&params.on_a, &params.on_b, &params.on_output})
    steps.insert(steps.end(), chain->begin(), chain->end());
  return borrowed_costs(steps, board);
}

}  // namespace tensim::kernels
