// The SFPU functions that a row names.

#include <algorithm>
#include <map>

#include "runtime/device_profile/row_parts.h"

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

}  // namespace tensim::runtime
