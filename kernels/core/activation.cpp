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

// Only these parameters are modelled.
std::vector<double> fixed_parameters(UnaryFunction function) {
  return function == Softplus ? std::vector<double>{1, 20} : std::vector<double>(function == Round ? 1 : 0);
}

}  // namespace

std::string op_type_name(UnaryFunction function) {
  static const std::map<UnaryFunction, std::string> kIrregular = {
      {Reciprocal, "RECIP"}, {LeakyRelu, "LEAKY_RELU"},         {GeluTanh, "GELU_TANH"},
      {Clamp, "CLAMP_TSS"},  {LogicalNot, "LOGICAL_NOT_UNARY"}, {BitwiseNot, "BITWISE_NOT"}};
  if (is_among(function, {Typecast, CompareScalar, ArithmeticScalar, WhereScalars, Fill})) return "";
  const auto found = kIrregular.find(function);
  return found != kIrregular.end() ? found->second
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

std::vector<double> op_type_parameters(const Activation& activation) {
  if (is_among(activation.function, {Gelu, Mish})) return {static_cast<double>(activation.approximate)};
  return activation.arguments.empty() ? fixed_parameters(activation.function) : activation.arguments;
}

Activation activation_of(UnaryFunction function, const std::vector<double>& parameters) {
  if (const std::vector<double> fixed = fixed_parameters(function); !fixed.empty()) {
    if (parameters.empty() || parameters == fixed) return {function};
    throw Error("{} is modelled only with its default parameters", op_type_name(function));
  }
  if (!is_among(function, {Clamp, Power, LeakyRelu, Elu, Celu}))
    return {function, {}, std::ranges::any_of(parameters, [](double parameter) { return parameter != 0; })};
  if (parameters.size() < (function == Clamp ? 2U : 1U))
    throw Error("{} needs {}", op_type_name(function), function == Clamp ? "two parameters" : "a parameter");
  return {function, parameters};
}

}  // namespace tensim::kernels
