#include "kernels/core/signature.h"

#include <algorithm>
#include <map>

#include "kernels/core/op_types.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {
namespace {

using enum Parameter::Passing;
using Languages = Parameter::Languages;

bool is_in_python(const Parameter& parameter) { return parameter.languages != Languages::Cpp; }

}  // namespace

Parameter positional(std::string name) { return {std::move(name), ByPlace}; }
Parameter positional(std::string name, Argument usual) { return {std::move(name), ByPlace, std::move(usual)}; }
Parameter either(std::string name) { return {std::move(name), ByPlaceOrName}; }
Parameter either(std::string name, Argument usual) { return {std::move(name), ByPlaceOrName, std::move(usual)}; }
Parameter keyword(std::string name) { return {std::move(name), ByName}; }
Parameter keyword(std::string name, Argument usual) { return {std::move(name), ByName, std::move(usual)}; }
Parameter cpp_filler(std::string text) { return {"", ByPlace, Argument(Symbol{"", std::move(text)}), Languages::Cpp}; }
Parameter cpp_place(std::string name) { return {std::move(name), ByPlace, std::nullopt, Languages::Cpp}; }

const std::map<std::string, Signature, std::less<>>& all_signatures() {
  static const auto kSignatures = [] {
    std::map<std::string, Signature, std::less<>> all;
    for (const CallType* type : call_types()) {
      for (Signature& signature : type->signatures()) {
        const std::string name = signature.name;
        if (!all.emplace(name, std::move(signature)).second) throw Error("ttnn.{} has two signatures", name);
      }
    }
    return all;
  }();
  return kSignatures;
}

const Signature& signature_of(std::string_view function) {
  const auto found = all_signatures().find(function);
  if (found == all_signatures().end()) throw Error("tensim does not model ttnn.{}", function);
  return found->second;
}

Arguments::Arguments(const Signature& signature, std::vector<Argument> by_place, std::vector<NamedArgument> by_name)
    : signature_(&signature), values_(signature.parameters.size()) {
  const std::vector<Parameter>& parameters = signature.parameters;
  size_t placed = 0;
  for (size_t index = 0; index < parameters.size() && placed < by_place.size(); ++index) {
    if (is_in_python(parameters[index]) && parameters[index].passing != ByName)
      values_[index] = std::move(by_place[placed++]);
  }
  if (placed < by_place.size())
    throw ArgumentError("it takes {} positional arguments, and was given {}", placed, by_place.size());
  for (NamedArgument& given : by_name) {
    const auto found = std::ranges::find_if(parameters, [&](const Parameter& parameter) {
      return is_in_python(parameter) && parameter.name == given.name;
    });
    if (found == parameters.end()) throw ArgumentError("the keyword '{}' is unknown, or not modelled", given.name);
    std::optional<Argument>& value = values_[found - parameters.begin()];
    if (value) throw ArgumentError("{} is given twice", given.name);
    value = std::move(given.value);
  }
  for (size_t index = 0; index < parameters.size(); ++index) {
    if (!values_[index] && !parameters[index].usual && is_in_python(parameters[index]))
      throw ArgumentError("the argument {} is missing", parameters[index].name);
  }
}

Given Arguments::operator[](std::string_view name) const {
  static const Argument kNone;
  for (size_t index = 0; index < values_.size(); ++index) {
    const Parameter& parameter = signature_->parameters[index];
    if (parameter.name == name && is_in_python(parameter))
      return {name, values_[index] ? *values_[index] : *parameter.usual};
  }
  // Functions that share a binder need not share all of its keywords.
  return {name, kNone};
}

std::vector<TensorRef> Arguments::operands() const {
  std::vector<TensorRef> operands(kMostOperandNames);
  for (const Parameter& parameter : signature_->parameters) {
    if (!parameter.operand) continue;
    const Given given = (*this)[parameter.name];
    const bool is_absent = parameter.may_be_number ? !given.is_tensor() : !given && parameter.usual;
    if (!is_absent) operands.at(*parameter.operand) = given.tensor();
  }
  return operands;
}

Argument bind_call(std::string_view function, std::vector<Argument> by_place, std::vector<NamedArgument> by_name,
                   Script& script) {
  const Signature& signature = signature_of(function);
  if (!signature.bind) throw Error("tensim does not model ttnn.{}", function);
  return signature.bind(Arguments(signature, std::move(by_place), std::move(by_name)), script);
}

Invocation Site::as(std::string other_function, std::vector<NamedArgument> arguments) const {
  for (const Parameter& parameter : signature_of(other_function).parameters) {
    if (parameter.languages != Languages::Both ||
        std::ranges::count(arguments, parameter.name, &NamedArgument::name) > 0)
      continue;
    if (const auto place = parameter.operand ? call.place_of(*parameter.operand) : std::nullopt)
      arguments.push_back({parameter.name, inputs[*place]});
    if (parameter.name == "memory_config") arguments.push_back({parameter.name, output().memory});
    if (parameter.name == "compute_kernel_config" || parameter.name == "compute_config")
      arguments.push_back({parameter.name, call.compute});
  }
  return {std::move(other_function), std::move(arguments)};
}

Invocation invocation_of(const Site& site) {
  if (const std::optional<std::string> rule = broken_operand_rule(site.call)) throw Error("{}", *rule);
  return type_of(site.call).invocation(site);
}

}  // namespace tensim::kernels
