// The SFPU functions that a row names.

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "runtime/device_profile/row_parts.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

std::optional<UnaryFunction> function_in_row(std::string_view name) {
  using enum UnaryFunction;
  // The names of older releases, and of what a script reaches by other ways.
  static const std::map<std::string_view, UnaryFunction> kOthers = {
      {"IDENTITY_UINT32", Identity}, {"BITCAST", Identity},  {"TYPECAST", Typecast},
      {"FLOOR_FLOAT32", Floor},      {"CEIL_FLOAT32", Ceil}, {"ALT_COMPLEX_ROTATE90", AltComplexRotate90}};
  const auto other = kOthers.find(name);
  return other != kOthers.end() ? other->second : function_of_op_type(name);
}

Activation read_function(std::string_view name, std::vector<double> parameters) {
  using enum UnaryFunction;
  const std::optional<UnaryFunction> known = function_in_row(name);
  if (!known) throw Error("the SFPU function {:.40} is not modelled", name);

  const UnaryFunction function = *known;
  // The last parameter of these is not an argument but the choice of the fast form.
  constexpr std::array kWithFastForm = {Exp, Gelu, Erf, Erfc, Sqrt, Rsqrt, Log, Log1p, Tanh, Sigmoid, Mish};
  if (std::ranges::count(kWithFastForm, function) > 0)
    return {.function = function, .approximate = !parameters.empty() && parameters.back() == 1};
  if (function == Typecast) parameters.clear();
  return {function, std::move(parameters)};
}

}  // namespace

std::vector<Activation> read_activations(const Attribute& attribute) {
  const std::vector<Attribute> types = attribute.all("op_type");
  std::vector<Attribute> parameters = attribute.all("param");
  if (parameters.empty()) parameters = attribute.all("params");
  parameters.resize(types.size());
  std::vector<Activation> chain;
  chain.reserve(types.size());
  for (size_t index = 0; index < types.size(); ++index)
    chain.push_back(read_function(types[index].word(), parameters[index].numbers()));

  // Older convolutions name their activation in lower case.
  if (const auto function = function_in_row(boost::to_upper_copy(std::string(attribute.text()))))
    chain.push_back({*function});
  return chain;
}

std::optional<Activation> read_activation(const Attribute& attribute) {
  const std::vector<Activation> chain = read_activations(attribute);
  return chain.empty() ? std::nullopt : std::optional(chain.front());
}

}  // namespace tensim::runtime
