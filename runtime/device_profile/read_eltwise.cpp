// Rows of the elementwise ops.
#include <algorithm>
#include <map>

#include "base/error.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

template <typename Function>
using ByName = std::map<std::string_view, Function>;

// clang-format off
const ByName<UnaryFunction>& unary_functions() {
  using enum UnaryFunction;
  static const ByName<UnaryFunction> kFunctions = {
      {"IDENTITY", Identity}, {"IDENTITY_UINT32", Identity}, {"BITCAST", Identity}, {"TYPECAST", Typecast},
      {"ABS", Abs}, {"ABS_INT32", Abs}, {"NEG", Neg}, {"SIGN", Sign}, {"SQUARE", Square}, {"RECIP", Reciprocal},
      {"SQRT", Sqrt}, {"RSQRT", Rsqrt}, {"CBRT", Cbrt}, {"POWER", Power}, {"POWER_ITERATIVE", Power}, {"EXP", Exp},
      {"EXP2", Exp2}, {"EXPM1", Expm1}, {"LOG", Log}, {"LOG2", Log2}, {"LOG10", Log10}, {"LOG1P", Log1p},
      {"SIN", Sin}, {"COS", Cos}, {"TAN", Tan}, {"ASIN", Asin}, {"ACOS", Acos}, {"ATAN", Atan}, {"TANH", Tanh},
      {"ERF", Erf}, {"ERFC", Erfc}, {"RELU", Relu}, {"RELU_MIN", Relu}, {"RELU6", Relu6}, {"RELU_MAX", Relu6},
      {"LEAKY_RELU", LeakyRelu}, {"PRELU_SFPU", LeakyRelu}, {"ELU", Elu}, {"GELU", Gelu}, {"GELU_TANH", GeluTanh},
      {"SIGMOID", Sigmoid}, {"SILU", Silu}, {"MISH", Mish}, {"SOFTPLUS", Softplus}, {"HARDSIGMOID", Hardsigmoid},
      {"HARDSWISH", Hardswish}, {"CLAMP_TSS", Clamp}, {"HARDTANH", Clamp}, {"FLOOR", Floor}, {"FLOOR_FLOAT32", Floor},
      {"CEIL", Ceil}, {"CEIL_FLOAT32", Ceil}, {"ROUND", Round}, {"ISFINITE", IsFinite},
      {"LOGICAL_NOT_UNARY", LogicalNot}, {"BITWISE_NOT", BitwiseNot}, {"WHERE_TSS", WhereScalars}, {"FILL", Fill},
      {"EQZ", CompareScalar}, {"NEZ", CompareScalar}, {"GTZ", CompareScalar}, {"LTZ", CompareScalar},
      {"GEZ", CompareScalar}, {"LEZ", CompareScalar}, {"UNARY_EQ", CompareScalar}, {"UNARY_NE", CompareScalar},
      {"UNARY_GT", CompareScalar}, {"UNARY_LT", CompareScalar}, {"UNARY_GE", CompareScalar},
      {"UNARY_LE", CompareScalar}, {"ADD_UNARY_SFPU", ArithmeticScalar}, {"SUB_UNARY_SFPU", ArithmeticScalar},
      {"MUL_UNARY_SFPU", ArithmeticScalar}, {"DIV_UNARY_SFPU", ArithmeticScalar}, {"RSUB", ArithmeticScalar},
      {"SINH", Sinh}, {"COSH", Cosh}, {"ASINH", Asinh}, {"ACOSH", Acosh}, {"ATANH", Atanh}, {"CELU", Celu},
      {"LOGSIGMOID", LogSigmoid}, {"SOFTSIGN", Softsign}, {"ERFINV", Erfinv}, {"SIGNBIT", Signbit}, {"TRUNC", Trunc},
      {"FRAC", Frac}};
  return kFunctions;
}

// Functions that have no cost of their own here, each with one that takes similar steps.
const ByName<UnaryFunction>& similar_unary_functions() {
  using enum UnaryFunction;
  static const ByName<UnaryFunction> kFunctions = {
      {"LOGIT", Log1p}, {"SELU", Elu}, {"XIELU", Elu}, {"TANHSHRINK", Tanh}, {"SOFTCAP", Tanh}, {"RDIV", Reciprocal},
      {"RPOW", Power}, {"HARDMISH", Hardswish}, {"MAXIMUM", Clamp}, {"MINIMUM", Clamp}, {"THRESHOLD", Clamp},
      {"SOFTSHRINK", Clamp}, {"HARDSHRINK", Clamp}, {"HEAVISIDE", Sign}, {"REMAINDER", Floor}, {"FMOD", Floor},
      {"ISINF", IsFinite}, {"ISPOSINF", IsFinite}, {"ISNEGINF", IsFinite}, {"ISNAN", IsFinite},
      {"BITWISE_AND", BitwiseNot}, {"BITWISE_OR", BitwiseNot}, {"BITWISE_XOR", BitwiseNot},
      {"LEFT_SHIFT", BitwiseNot}, {"RIGHT_SHIFT", BitwiseNot}, {"MAC_TSS", ArithmeticScalar}};
  return kFunctions;
}

// A function of two operands, as TTNN builds it from an SFPU step on each, a basic function and a step on the result.
struct BinaryRecipe {
  BinaryFunction function;
  std::optional<UnaryFunction> on_output;
  std::optional<UnaryFunction> on_a;
  std::optional<UnaryFunction> on_b;
};

const ByName<BinaryRecipe>& binary_recipes() {
  using enum BinaryFunction;
  using Step = UnaryFunction;
  static const ByName<BinaryRecipe> kRecipes = {
      {"ADD", {Add}}, {"SUB", {Subtract}}, {"RSUB", {Subtract}}, {"MUL", {Multiply}}, {"DIV", {Divide}},
      {"DIV_FAST", {Divide}}, {"DIV_FLOOR", {Divide, Step::Floor}}, {"DIV_TRUNC", {Divide, Step::Trunc}},
      {"POWER", {Power}}, {"REMAINDER", {Remainder}}, {"FMOD", {Fmod}}, {"MAXIMUM", {Maximum}},
      {"MINIMUM", {Minimum}}, {"ATAN2", {Atan2}}, {"EQ", {Equal}}, {"NE", {NotEqual}}, {"LT", {Less}},
      {"LE", {LessEqual}}, {"LTE", {LessEqual}}, {"GT", {Greater}}, {"GE", {GreaterEqual}}, {"GTE", {GreaterEqual}},
      {"LOGICAL_AND", {LogicalAnd}}, {"LOGICAL_OR", {LogicalOr}}, {"LOGICAL_XOR", {LogicalXor}},
      {"BITWISE_AND", {BitwiseAnd}}, {"BITWISE_OR", {BitwiseOr}}, {"BITWISE_XOR", {BitwiseXor}},
      {"LEFT_SHIFT", {ShiftLeft}}, {"RIGHT_SHIFT", {ShiftRight}}, {"LOGICAL_RIGHT_SHIFT", {ShiftRight}},
      {"WHERE_TST", {WhereScalar}}, {"WHERE_TTS", {WhereScalar}},
      {"SQUARED_DIFFERENCE", {Subtract, Step::Square}}, {"BIAS_GELU", {Add, Step::Gelu}},
      {"LOGADDEXP", {Add, Step::Log, Step::Exp, Step::Exp}}, {"LOGADDEXP2", {Add, Step::Log, Step::Exp2, Step::Exp2}},
      {"HYPOT", {Add, Step::Sqrt, Step::Square, Step::Square}}, {"LDEXP", {Multiply, {}, {}, Step::Exp2}},
      {"XLOGY", {Multiply, {}, {}, Step::Log}}, {"ADDALPHA", {Add, {}, {}, Step::ArithmeticScalar}},
      {"SUBALPHA", {Subtract, {}, {}, Step::ArithmeticScalar}}};
  return kRecipes;
}
// clang-format on

Activation read_function(Row& row, std::string_view name, std::vector<double> parameters) {
  using enum UnaryFunction;
  if (const auto similar = similar_unary_functions().find(name); similar != similar_unary_functions().end()) {
    row.approximation = fmt::format("{} is timed as {}", name, boost::describe::enum_to_string(similar->second, ""));
    return {similar->second};
  }
  const auto known = unary_functions().find(name);
  if (known == unary_functions().end()) throw Error("the SFPU function {:.40} is not modelled", name);

  const UnaryFunction function = known->second;
  // The last parameter of these is not an argument but the choice of the fast form.
  constexpr std::array kWithFastForm = {Exp, Gelu, Erf, Erfc, Sqrt, Rsqrt, Log, Log1p, Tanh, Sigmoid, Mish};
  if (std::ranges::count(kWithFastForm, function) > 0)
    return {.function = function, .approximate = !parameters.empty() && parameters.back() == 1};
  if (function == Typecast) parameters.clear();
  return {function, std::move(parameters)};
}

void read_unary(Row& row) {
  row.keep_inputs(1);
  const std::vector<Activation> chain = read_activations(row, row["op_chain"]);
  if (chain.empty()) throw Error("the attribute op_chain is missing");
  row.op.params = Unary{chain};
}

template <UnaryFunction Function>
void read_one_function(Row& row) {
  row.keep_inputs(1);
  row.op.params = Unary{{{Function}}};
}

// Only the tiles at the lower and right edges hold padding.
void read_fill_pad(Row& row) {
  read_one_function<UnaryFunction::Fill>(row);
  const TensorSpec& whole = row.input();
  const int64_t edge = (whole.dim(-2) % kTileSide != 0 ? whole.width_tiles() : 0) +
                       (whole.dim(-1) % kTileSide != 0 ? whole.height_tiles() : 0);
  const int64_t tiles = std::clamp<int64_t>(edge * whole.batches(), 1, whole.tiles());
  row.op.inputs = {{.shape = {tiles * kTileSide, kTileSide}, .dtype = whole.dtype, .memory = {whole.memory.buffer}}};
  row.op.outputs = row.op.inputs;
}

// The oldest files give only padded shapes, in which a broadcast row or column looks 32 long.
void unpad_broadcasts(std::vector<TensorSpec>& operands) {
  for (size_t i = 0; i < operands.size(); ++i) {
    Shape& shape = operands[i].shape;
    for (int dim = -1; dim >= -2 && std::ssize(shape) + dim >= 0; --dim) {
      if (operands[i].dim(dim) == kTileSide && operands[operands.size() - 1 - i].dim(dim) > kTileSide)
        shape[shape.size() + dim] = 1;
    }
  }
}

// Newer versions do not print the scalar, whose value does not change the time. An output that the caller gave is
// listed as a second input, so their number does not tell.
std::optional<double> read_scalar(const Row& row) {
  if (row["scalar"]) return row["scalar"].number();
  const bool has_one = row.op.inputs.size() == 1 && short_op_name(row.record.code).ends_with("Ng");
  if (has_one || row["input_layout_b"].word() == "INVALID" || row.ran_kernel("writer_interleaved_scalar")) return 1;
  return std::nullopt;
}

void read_binary(Row& row) {
  const Attribute type = row.attributes.any({"binary_op_type", "op_type", "math_op"});
  if (!type) throw Error("the attribute binary_op_type is missing");
  const auto found = binary_recipes().find(type.word());
  if (found == binary_recipes().end()) throw Error("the binary function {:.40} is not modelled", type.word());
  const BinaryRecipe& recipe = found->second;

  Binary binary{
      .function = recipe.function,
      .on_a = read_activations(row, row.attributes.any({"lhs_activations", "input_tensor_a_activation"})),
      .on_b = read_activations(row, row["rhs_activations"]),
      .on_output = read_activations(row, row.attributes.any({"post_activations", "activations", "fused_activations"})),
      .legacy = !row["subtile_broadcast_type"] && !row["is_sfpu"] && !short_op_name(row.record.code).ends_with("Ng")};
  if (recipe.on_a) binary.on_a.push_back({*recipe.on_a});
  if (recipe.on_b) binary.on_b.push_back({*recipe.on_b});
  if (recipe.on_output) binary.on_output.insert(binary.on_output.begin(), {*recipe.on_output});
  if (row["is_sfpu"]) binary.on_sfpu = row["is_sfpu"].flag();
  // A where's scalar is its third operand, and comes with two tensors.
  if (recipe.function != BinaryFunction::WhereScalar) binary.scalar = read_scalar(row);
  row.keep_inputs(binary.scalar ? 1 : 2);
  row.assume_layout(Layout::Tile);
  if (!binary.scalar) unpad_broadcasts(row.op.inputs);
  row.op.params = binary;
}

void read_ternary(Row& row) {
  const std::string_view type = row["ternary_op_type"].word();
  if (!type.empty() && type != "WHERE") row.approximation = fmt::format("{:.40} is timed as a where", type);
  // The variant spells which operands are tensors and which are scalars: "TTS".
  const std::string_view variant = row.attributes.any({"ternary_variant", "where_variant"}).word();
  Where where;
  if (variant == "TST" || variant == "TSS")
    where.if_true = row.attributes.any({"scalar_input_a", "value_true_scalar"}).number().value_or(0);
  if (variant == "TTS" || variant == "TSS")
    where.if_false = row.attributes.any({"scalar_input_b", "value_false_scalar"}).number().value_or(0);
  row.keep_inputs(3 - where.if_true.has_value() - where.if_false.has_value());
  row.op.params = where;
}

}  // namespace

std::vector<Activation> read_activations(Row& row, const Attribute& attribute) {
  const std::vector<Attribute> types = attribute.all("op_type");
  std::vector<Attribute> parameters = attribute.all("param");
  if (parameters.empty()) parameters = attribute.all("params");
  parameters.resize(types.size());
  std::vector<Activation> chain;
  chain.reserve(types.size());
  for (size_t index = 0; index < types.size(); ++index)
    chain.push_back(read_function(row, types[index].word(), parameters[index].numbers()));

  // Older convolutions name their activation in lower case.
  for (const auto& [name, function] : unary_functions()) {
    const auto same_letter = [](char lower, char upper) {
      return std::toupper(static_cast<unsigned char>(lower)) == upper;
    };
    if (std::ranges::equal(attribute.text(), name, same_letter)) chain.push_back({function});
  }
  return chain;
}

std::optional<Activation> read_activation(Row& row, const Attribute& attribute) {
  const std::vector<Activation> chain = read_activations(row, attribute);
  return chain.empty() ? std::nullopt : std::optional(chain.front());
}

std::vector<RowReader> eltwise_readers() {
  return {
      {{"Unary", "UnaryNg", "EltwiseUnary"}, read_unary},
      {{"Typecast"}, read_one_function<UnaryFunction::Typecast>},
      {{"PowInt"}, read_one_function<UnaryFunction::Power>, "timed as a power of floats"},
      {{"PlusOne"}, read_one_function<UnaryFunction::ArithmeticScalar>, "timed as a unary op that adds a scalar"},
      {{"FillPad"}, read_fill_pad, "timed as a fill of the edge tiles"},
      {{"Binary", "BinaryNg", "EltwiseBinary", "Bcast", "EltwiseBinaryBroadcast"}, read_binary},
      {{"Ternary", "Where"}, read_ternary},
  };
}

}  // namespace tensim::runtime
