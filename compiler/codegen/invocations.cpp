#include "compiler/codegen/invocations.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernels/core/op_types.h"

namespace tensim::compiler::codegen {
namespace {

using namespace kernels;

struct SpelledTensor : TensorHandle {
  SpelledTensor(Code code, TensorSpec spec) : TensorHandle(std::move(spec)), code(std::move(code)) {}
  Code code;
};

struct Speller {
  Configs& configs;

  Code operator()(const Argument& argument) const { return std::visit(*this, argument.held); }

  Code operator()(None /*none*/) const { return unset(); }
  Code operator()(bool value) const { return flag(value); }
  Code operator()(int64_t value) const { return integer(value); }
  Code operator()(double value) const { return real(value); }
  Code operator()(const std::string& text) const { return quoted(text); }
  Code operator()(const Symbol& symbol) const { return name(symbol.python, symbol.cpp); }
  Code operator()(const Invocation& invocation) const { return spell(invocation, configs); }
  Code operator()(const TensorRef& tensor) const { return dynamic_cast<const SpelledTensor&>(*tensor).code; }
  Code operator()(DataType value) const { return dtype(value); }
  Code operator()(Layout value) const { return layout(value); }
  Code operator()(MemoryLayout value) const { return sharding(value); }
  Code operator()(const MemoryConfig& value) const { return configs.memory(value); }
  Code operator()(const ComputeConfig& value) const { return configs.compute(value); }
  Code operator()(const Activation& value) const { return activation(value); }
  Code operator()(GridSize value) const { return grid_size(value); }
  Code operator()(const Cores& value) const { return configs.cores({.grid = value}); }

  Code operator()(const List& value) const {
    std::vector<Code> items;
    std::ranges::transform(value.items, std::back_inserter(items), *this);
    Code code = list(items, value.cpp_type);
    if (!value.python_type.empty()) code.python = fmt::format("{}({})", value.python_type, code.python);
    return code;
  }

  Code operator()(const Record& value) const {
    std::vector<std::pair<std::string, Code>> fields;
    std::vector<Code> arguments;
    for (const auto& [field, held] : value.fields) {
      if (field.empty()) {
        arguments.push_back((*this)(held));
      } else {
        fields.emplace_back(field, (*this)(held));
      }
    }
    const Code type = (*this)(value.type);
    const Code code = fields.empty() ? call(type, arguments) : record(type, fields);
    return value.constant.empty() ? code : configs.named(value.constant, code);
  }
};

}  // namespace

TensorRef tensor_for(Code code, TensorSpec spec) {
  return std::make_shared<SpelledTensor>(std::move(code), std::move(spec));
}

Code spell(const Invocation& invocation, Configs& configs) {
  using Languages = Parameter::Languages;
  const Signature& signature = signature_of(invocation.function);
  for (const NamedArgument& given : invocation.arguments) {
    if (std::ranges::count(signature.parameters, given.name, &Parameter::name) == 0)
      throw Error("ttnn.{} has no parameter {}", signature.name, given.name);
  }
  const Speller speller{configs};
  std::vector<Code> arguments;
  bool has_gap = false;  // After one that Python leaves out, it must name the rest.
  for (const Parameter& parameter : signature.parameters) {
    const auto given = std::ranges::find(invocation.arguments, parameter.name, &NamedArgument::name);
    const bool is_given = given != invocation.arguments.end() && given->value.as<None>() == nullptr;
    const bool is_placed = parameter.passing == Parameter::Passing::ByPlace && !has_gap;
    Code code = is_given ? speller(given->value) : only_cpp(speller(parameter.usual.value_or(None())).cpp);
    if (parameter.languages == Languages::Python) code.cpp.clear();
    if (parameter.languages == Languages::Cpp) {
      code.python.clear();
    } else if (parameter.passing != Parameter::Passing::ByName) {
      has_gap |= !is_given || !is_placed;
    }
    arguments.push_back(is_placed ? code : keyword(parameter.name, code));
  }
  const Symbol& spelling = signature.spelling;
  Code made = call(name(spelling.python.empty() ? "ttnn." + signature.name : spelling.python, spelling.cpp), arguments);
  made.cpp = fmt::format(fmt::runtime(signature.cpp_result), made.cpp);
  return made;
}

std::string includes(bool of_collectives) {
  std::set<std::string> lines;
  for (const CallType* type : call_types()) {
    if (type->traits.collective != of_collectives) continue;
    for (const Signature& signature : type->signatures()) {
      if (!signature.header.empty()) lines.insert(fmt::format("#include \"ttnn/operations/{}\"\n", signature.header));
    }
  }
  return fmt::format("{}", fmt::join(lines, ""));
}

}  // namespace tensim::compiler::codegen
