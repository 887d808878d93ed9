// Which operands and activations TTNN's binary ops take, and what they launch.

#include <algorithm>
#include <map>

#include "kernels/core/costs.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/eltwise/binary/recipes.h"
#include "kernels/eltwise/operands.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/shape/cast.h"

namespace tensim::kernels {
namespace {

bool takes(BinaryFunction function, DataType type) {
  using enum DataType;
  using enum BinaryFunction;
  // clang-format off
  switch (function) {
    case Equal: case NotEqual: case Less: case LessEqual: case Greater: case GreaterEqual: return true;
    case Power: case Atan2: case Logaddexp: case Logaddexp2: case Xlogy: case IsClose: case NextAfter:
    case Quantize: return false;
    case Divide: case FloorDivide: case Fmod: case Gcd: case Lcm: return type == Int32;
    case Dequantize: case Requantize: return type == Int32 || type == UInt8;
    case Maximum: case Minimum: case Remainder: return type == Int32 || type == UInt32;
    default: return type != UInt8;
  }
  // clang-format on
}

// With a number and nothing fused, TTNN hands some functions to its unary op.
std::optional<UnaryFunction> unary_form(const Binary& params, const Call& call) {
  using enum BinaryFunction;
  using Step = UnaryFunction;
  // clang-format off
  static const std::map<BinaryFunction, Step> kForms = {
      {Maximum, Step::Maximum}, {Minimum, Step::Minimum}, {Remainder, Step::Remainder}, {Fmod, Step::Fmod},
      {BitwiseAnd, Step::BitwiseAnd}, {BitwiseOr, Step::BitwiseOr}, {BitwiseXor, Step::BitwiseXor},
      {ShiftLeft, Step::ShiftLeft}, {ShiftRight, Step::ShiftRight}};
  // clang-format on
  const DataType dtype = call.input(Binary::Lhs).dtype;
  const bool fuses = !params.on_a.empty() || !params.on_b.empty() || !params.on_output.empty();
  const auto form = kForms.find(params.function);
  if (form == kForms.end() || !params.scalar || fuses || params.on_sfpu || params.logical_shift) return std::nullopt;
  if (dtype != call.outputs[0].dtype && !is_among(params.function, {Maximum, Minimum})) return std::nullopt;
  if (is_among(params.function, {Remainder, Fmod}) && dtype == DataType::Int32) return std::nullopt;
  return form->second;
}

std::vector<Activation> all_steps(const Binary& params) {
  std::vector<Activation> steps;
  for (const auto* chain : {&params.on_a, &params.on_b, &params.on_output})
    steps.insert(steps.end(), chain->begin(), chain->end());
  return steps;
}

}  // namespace

Refusal refusal(const Binary& params, const Call& call) {
  using enum BinaryFunction;
  if (params.function >= BitwiseAnd && params.function <= ShiftRight && !is_integer(call.input(Binary::Lhs).dtype))
    return "bitwise functions take only integers";
  const DataType dtype = call.input(Binary::Lhs).dtype;
  if (is_among(params.function, {Gcd, Lcm}) && !is_integer(dtype)) return "it takes only int32";
  if (params.function == NextAfter && is_block_float(dtype)) return "it takes no block formats";
  const std::vector<Activation> steps = all_steps(params);
  if (std::ranges::any_of(steps, has_own_kernel, &Activation::function))
    return "one of the activations is a kernel of its own";
  if (!is_integer(dtype) && std::ranges::any_of(steps, is_bitwise, &Activation::function))
    return "bitwise functions take only integers";
  const bool does_more = !steps.empty() || call.outputs[0].dtype != call.input(Binary::Lhs).dtype;
  return params.function == Fmod && does_more ? "fmod takes no activations, and keeps its input's format" : nullptr;
}

std::optional<std::string> integer_refusal(const Binary& params, const Call& call) {
  const DataType type = call.input(Binary::Lhs).dtype;
  const bool has_scale = is_among(params.function, {BinaryFunction::Dequantize, BinaryFunction::Requantize});
  if (!has_scale && call.has(Binary::Rhs) && call.input(Binary::Rhs).dtype != type)
    return "integers mix with no other format";
  return unless_taken(call, takes(params.function, type));
}

void expand(const Binary& params, Expansion& expansion) {
  check_broadcast(expansion.call());
  if (const std::optional<UnaryFunction> function = unary_form(params, expansion.call())) {
    const TensorSpec& output = expansion.output();
    const TensorSpec result = with_dtype(output, expansion.input().dtype);
    expansion.launch(Unary{.chain = {{*function}}, .cores = params.cores}, {expansion.input()}, result);
    if (result != output) expansion.invoke(Unary{{{UnaryFunction::Typecast}}}, {result}, output);
    return;
  }
  if (expansion.input().dtype == DataType::UInt8 && params.function >= BinaryFunction::Equal &&
      params.function <= BinaryFunction::GreaterEqual) {
    Call widened = expansion.call();
    for (TensorSpec& input : widened.inputs) input = cast_to(expansion, input, DataType::UInt16);
    expansion.continue_as(widened);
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
  if (params.is_bcast) return {"Bcast", to_string(params.function), CheckedOn::Neither};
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
  std::string text = borrowed_costs(all_steps(params), board);
  add_approximation(text, borrowed_costs(sfpu_name(params.function), board));
  return text;
}

}  // namespace tensim::kernels
