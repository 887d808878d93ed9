#include "kernels/core/activation.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/mp11/algorithm.hpp>
#include <map>

#include "base/error.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {
namespace {

using enum UnaryFunction;

struct UnaryOpType {
  std::string name;
  size_t parameters = 0;
  std::vector<double> usual;  // An Activation with these holds none.
};

// Those that take parameters, or whose name is not the enumerator's in capitals.
// clang-format off
const std::map<UnaryFunction, UnaryOpType>& listed_op_types() {
  static const std::map<UnaryFunction, UnaryOpType> kTypes = {
      {Typecast, {}}, {CompareScalar, {}}, {ArithmeticScalar, {}}, {PowerInteger, {}}, {Dropout, {"", 3}},
      {AltComplexRotate90, {}},
      {Reciprocal, {"RECIP"}}, {GeluTanh, {"GELU_TANH"}}, {LogicalNot, {"LOGICAL_NOT_UNARY"}},
      {BitwiseNot, {"BITWISE_NOT"}}, {AbsInt32, {"ABS_INT32"}},
      {Power, {"POWER", 1}}, {PowerIterative, {"POWER_ITERATIVE", 1}}, {Rpow, {"RPOW", 1}},
      {LeakyRelu, {"LEAKY_RELU", 1}}, {Prelu, {"PRELU_SFPU", 1}}, {ReluMax, {"RELU_MAX", 1}},
      {ReluMin, {"RELU_MIN", 1}}, {Elu, {"ELU", 1}}, {Celu, {"CELU", 1}}, {Selu, {"SELU", 2, {1.050701, 1.673263}}},
      {Xielu, {"XIELU", 2, {0.8, 0.8}}}, {Softplus, {"SOFTPLUS", 2, {1, 20}}}, {Softcap, {"SOFTCAP", 1}},
      {Clamp, {"CLAMP_TSS", 2}}, {Hardtanh, {"HARDTANH", 2, {-1, 1}}}, {Hardshrink, {"HARDSHRINK", 1}},
      {Softshrink, {"SOFTSHRINK", 1}}, {Threshold, {"THRESHOLD", 2}}, {Heaviside, {"HEAVISIDE", 1}},
      {Round, {"ROUND", 1, {0}}}, {Logit, {"LOGIT", 1, {-1}}}, {Polygamma, {"POLYGAMMA", 1}}, {Fill, {"FILL", 1}},
      {WhereScalars, {"WHERE_TSS", 2}}, {MacScalars, {"MAC_TSS", 2}},
      {EqualScalar, {"UNARY_EQ", 1}}, {NotEqualScalar, {"UNARY_NE", 1}}, {GreaterScalar, {"UNARY_GT", 1}},
      {LessScalar, {"UNARY_LT", 1}}, {GreaterEqualScalar, {"UNARY_GE", 1}}, {LessEqualScalar, {"UNARY_LE", 1}},
      {AddScalar, {"ADD_UNARY_SFPU", 1}}, {SubtractScalar, {"SUB_UNARY_SFPU", 1}},
      {MultiplyScalar, {"MUL_UNARY_SFPU", 1}}, {DivideScalar, {"DIV_UNARY_SFPU", 1}}, {Rsub, {"RSUB", 1}},
      {Rdiv, {"RDIV", 2}}, {Maximum, {"MAXIMUM", 1}}, {Minimum, {"MINIMUM", 1}}, {Remainder, {"REMAINDER", 1}},
      {Fmod, {"FMOD", 1}}, {BitwiseAnd, {"BITWISE_AND", 1}}, {BitwiseOr, {"BITWISE_OR", 1}},
      {BitwiseXor, {"BITWISE_XOR", 1}}, {ShiftLeft, {"LEFT_SHIFT", 1}}, {ShiftRight, {"RIGHT_SHIFT", 1}}};
  return kTypes;
}
// clang-format on

const UnaryOpType* listed_op_type(UnaryFunction function) {
  const auto found = listed_op_types().find(function);
  return found == listed_op_types().end() ? nullptr : &found->second;
}

}  // namespace

std::string op_type_name(UnaryFunction function) {
  const UnaryOpType* listed = listed_op_type(function);
  return listed != nullptr ? listed->name
                           : boost::to_upper_copy(std::string(boost::describe::enum_to_string(function, "")));
}

const std::vector<UnaryFunction>& named_unary_functions() {
  static const std::vector<UnaryFunction> kFunctions = [] {
    std::vector<UnaryFunction> functions;
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<UnaryFunction>>([&](auto enumerator) {
      if (!op_type_name(enumerator.value).empty()) functions.push_back(enumerator.value);
    });
    return functions;
  }();
  return kFunctions;
}

std::optional<UnaryFunction> function_of_op_type(std::string_view name) {
  static const auto kByName = [] {
    std::map<std::string, UnaryFunction, std::less<>> by_name;
    for (const UnaryFunction function : named_unary_functions()) by_name.emplace(op_type_name(function), function);
    return by_name;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? std::nullopt : std::optional(found->second);
}

bool has_own_kernel(UnaryFunction function) {
  return is_among(function, {LogSigmoid, Logit, Lgamma, WhereScalars, MacScalars});
}

std::vector<double> op_type_parameters(const Activation& activation) {
  if (is_among(activation.function, {Gelu, Mish})) return {static_cast<double>(activation.approximate)};
  const UnaryOpType* listed = activation.arguments.empty() ? listed_op_type(activation.function) : nullptr;
  return listed != nullptr ? listed->usual : activation.arguments;
}

Activation activation_of(UnaryFunction function, const std::vector<double>& parameters) {
  const UnaryOpType* listed = listed_op_type(function);
  // The last parameter of the others chooses their fast form.
  if (listed == nullptr || listed->parameters == 0)
    return {function, {}, !parameters.empty() && parameters.back() == 1};
  if (!listed->usual.empty() && (parameters.empty() || parameters == listed->usual)) return {function};
  if (parameters.size() < listed->parameters)
    throw Error("{} needs {}", listed->name, listed->parameters == 1 ? "a parameter" : "two parameters");
  Activation activation{function, parameters};
  activation.arguments.resize(listed->parameters);
  return activation;
}

}  // namespace tensim::kernels
