// TTNN's functions of two tensors, or of a tensor and a number.

#include "kernels/core/rules.h"
#include "kernels/core/script.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/broadcasting.h"
#include "kernels/eltwise/unary/op.h"

namespace tensim::kernels {
namespace {

// What a function takes in C++ between its operands and the end.
enum class CppForm : uint8_t {
  Whole,        // A format, a memory config and activations.
  KeepsFormat,  // The same without a format.
  Bare,         // Only a memory config.
  Rounding,     // A rounding mode, a format and a memory config.
};

struct NamedFunction {
  const char* name;
  BinaryFunction function;
  CppForm form = CppForm::Whole;
  bool logical_shift = false;
};

// clang-format off
const std::vector<NamedFunction>& named_functions() {
  using enum BinaryFunction;
  using enum CppForm;
  static const std::vector<NamedFunction> kFunctions = {
      {"add", Add}, {"subtract", Subtract}, {"sub", Subtract}, {"multiply", Multiply}, {"mul", Multiply},
      {"divide", Divide}, {"div", Divide, Rounding}, {"pow", Power}, {"remainder", Remainder}, {"fmod", Fmod, Bare},
      {"maximum", Maximum}, {"minimum", Minimum}, {"atan2", Atan2, Bare},
      {"eq", Equal}, {"ne", NotEqual}, {"lt", Less}, {"le", LessEqual}, {"gt", Greater}, {"ge", GreaterEqual},
      {"logical_and", LogicalAnd}, {"logical_or", LogicalOr}, {"logical_xor", LogicalXor},
      {"bitwise_and", BitwiseAnd, KeepsFormat}, {"bitwise_or", BitwiseOr, KeepsFormat},
      {"bitwise_xor", BitwiseXor, KeepsFormat}, {"bitwise_left_shift", ShiftLeft, KeepsFormat},
      {"logical_left_shift", ShiftLeft, KeepsFormat}, {"bitwise_right_shift", ShiftRight, KeepsFormat},
      {"logical_right_shift", ShiftRight, Whole, true}};
  return kFunctions;
}
// clang-format on

std::vector<Parameter> parameters_of(CppForm form) {
  const bool has_activations = form == CppForm::Whole || form == CppForm::KeepsFormat;
  std::vector<Parameter> all = {positional("input_tensor_a").of(Binary::Lhs),
                                positional("input_tensor_b").of(Binary::Rhs).or_number()};
  const auto add = [&](Parameter parameter, bool is_in_cpp) {
    all.push_back(is_in_cpp ? std::move(parameter) : std::move(parameter).in_python());
  };
  add(keyword("fast_and_approximate_mode", None()), false);
  if (form == CppForm::Rounding) all.push_back(cpp_filler("false"));
  add(keyword("rounding_mode", None()), form == CppForm::Rounding);
  add(keyword("dtype", None()), form == CppForm::Whole || form == CppForm::Rounding);
  all.push_back(memory_config());
  if (has_activations) all.push_back(cpp_filler());
  for (const char* name : {"activations", "input_tensor_a_activations", "input_tensor_b_activations"})
    add(keyword(name, List()), has_activations);
  return all;
}

Argument bind_binary(const NamedFunction& named, const Arguments& given, Script& script) {
  const TensorRef a = given.operand(Binary::Lhs);
  const TensorRef b = given.operand(Binary::Rhs);
  const std::optional<double> scalar = b ? std::nullopt : std::optional(given["input_tensor_b"].number());
  if (named.function == BinaryFunction::Power && scalar)
    return script.run(Unary{{{UnaryFunction::Power, {*scalar}}}}, {a}, like(a, {.memory = given.memory()}));
  require(named.function != BinaryFunction::Atan2 || b, "it takes two tensors");
  using enum BinaryFunction;
  const bool mixes = b && b->spec.dtype != a->spec.dtype;
  require(!mixes || !is_among(named.function, {Power, Remainder, Fmod, Maximum, Minimum, Atan2}),
          "both operands must have the same format");
  const Given rounding = given["rounding_mode"];
  const bool divides_integers = named.function == BinaryFunction::Divide && is_integer(a->spec.dtype);
  require(divides_integers ? rounding && rounding.text() == "trunc" : !rounding,
          R"(only rounding_mode="trunc" is modelled for integers, and none for floats)");
  require(!named.logical_shift || a->spec.dtype != DataType::UInt16, "it takes no uint16");

  Binary params{.function = named.function,
                .scalar = scalar,
                .on_a = given["input_tensor_a_activations"].activations(),
                .on_b = given["input_tensor_b_activations"].activations(),
                .on_output = given["activations"].activations(),
                .logical_shift = named.logical_shift};
  if (const Given fast = given["fast_and_approximate_mode"]) params.on_sfpu = !fast.flag();
  std::optional<DataType> dtype = given["dtype"].dtype();
  // Only comparisons take uint8.
  if (!dtype && a->spec.dtype == DataType::UInt8) dtype = DataType::UInt16;
  return script.run(params, {a, b}, broadcast_result({a, b}, dtype, given.memory()));
}

Argument listed_unless_empty(const std::vector<Activation>& chain) {
  return only_if(!chain.empty(), List{{chain.begin(), chain.end()}, "Activations"});
}

}  // namespace

std::vector<Signature> signatures(const Binary& /*op*/) {
  std::vector<Signature> all;
  for (const NamedFunction& named : named_functions()) {
    const bool is_composite = named.form == CppForm::Bare || named.form == CppForm::Rounding;
    all.push_back({named.name, is_composite ? "eltwise/binary/binary_composite.hpp" : "eltwise/binary/binary.hpp",
                   parameters_of(named.form), std::bind_front(bind_binary, named)});
  }
  return all;
}

Invocation invocation(const Binary& params, const Site& site) {
  using enum BinaryFunction;
  const DataType type = site.call.input(Binary::Lhs).dtype;
  std::vector<NamedArgument> arguments;
  if (params.scalar) arguments.push_back({"input_tensor_b", number_for(*params.scalar, type)});
  if (params.function == Atan2 || params.function == Fmod) return site.with(arguments);
  if (params.function < BitwiseAnd || params.logical_shift) arguments.push_back({"dtype", site.output().dtype});
  if (params.function == Divide && is_integer(type)) {
    arguments.push_back({"rounding_mode", std::string("trunc")});
    return site.as("div", arguments);
  }
  arguments.push_back({"activations", listed_unless_empty(params.on_output)});
  arguments.push_back({"input_tensor_a_activations", listed_unless_empty(params.on_a)});
  arguments.push_back({"input_tensor_b_activations", listed_unless_empty(params.on_b)});
  return site.with(arguments);
}

}  // namespace tensim::kernels
