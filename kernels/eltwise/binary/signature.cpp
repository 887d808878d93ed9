// TTNN's functions of two tensors, or of a tensor and a number.

#include <cmath>

#include "kernels/core/rules.h"
#include "kernels/eltwise/binary/composites.h"
#include "kernels/eltwise/binary/recipes.h"
#include "kernels/eltwise/broadcasting.h"
#include "kernels/eltwise/unary/composites.h"

namespace tensim::kernels {
namespace {

// What a function takes in C++ between its operands and the end.
enum class CppForm : uint8_t {
  Whole,        // A format, a memory config and activations.
  KeepsFormat,  // The same without a format.
  Bare,         // Only a memory config.
  Rounding,     // A rounding mode, a format and a memory config.
};

// How a function differs from the plainest, as bits.
constexpr unsigned kInPlace = 1U << 0;      // It has a second form, whose name ends in "_".
constexpr unsigned kNumberFirst = 1U << 1;  // Either operand may be the number.
constexpr unsigned kOnlyTensors = 1U << 2;
constexpr unsigned kOneFormat = 1U << 3;
constexpr unsigned kOnlyFloats = 1U << 4;
constexpr unsigned kOfFloats = kOneFormat | kOnlyFloats;

struct NamedFunction {
  std::string name;
  std::string_view op_type;
  unsigned traits = 0;
  CppForm form = CppForm::Whole;
  const char* number = nullptr;  // Where a number has another name than the second tensor.
  const char* first = "input_tensor_a";
  const char* second = "input_tensor_b";

  [[nodiscard]] bool is(unsigned trait) const { return (traits & trait) != 0; }
  [[nodiscard]] bool writes_input() const { return name.ends_with('_'); }
};

// clang-format off
std::vector<NamedFunction> named_functions() {
  using enum CppForm;
  constexpr unsigned kArithmetic = kInPlace | kNumberFirst;
  return {
      {"add", "ADD", kArithmetic}, {"subtract", "SUB", kArithmetic}, {"sub", "SUB", kArithmetic},
      {"multiply", "MUL", kArithmetic}, {"mul", "MUL", kArithmetic}, {"rsub", "RSUB", kInPlace, Whole, "input_b"},
      {"divide", "DIV", kArithmetic, Whole, "value"}, {"div", "DIV", kArithmetic, Rounding, "value"},
      {"pow", "POWER", kNumberFirst | kOneFormat, Whole, nullptr, "input_tensor", "exponent"},
      {"remainder", "REMAINDER", kOneFormat}, {"fmod", "FMOD", kOneFormat, Bare, "scalar"},
      {"maximum", "MAXIMUM", kOneFormat, Whole, "input_b"}, {"minimum", "MINIMUM", kOneFormat, Whole, "input_b"},
      {"eq", "EQ", kInPlace}, {"ne", "NE", kInPlace}, {"lt", "LT", kInPlace}, {"le", "LE", kInPlace},
      {"gt", "GT", kInPlace}, {"ge", "GE", kInPlace}, {"logical_and", "LOGICAL_AND", kInPlace},
      {"logical_or", "LOGICAL_OR", kInPlace}, {"logical_xor", "LOGICAL_XOR", kInPlace},
      {"bitwise_and", "BITWISE_AND", 0, KeepsFormat, "input_b"},
      {"bitwise_or", "BITWISE_OR", 0, KeepsFormat, "input_b"},
      {"bitwise_xor", "BITWISE_XOR", 0, KeepsFormat, "input_b"},
      {"bitwise_left_shift", "LEFT_SHIFT", 0, KeepsFormat, "input_b"},
      {"logical_left_shift", "LEFT_SHIFT", 0, KeepsFormat, "input_b"},
      {"bitwise_right_shift", "RIGHT_SHIFT", 0, KeepsFormat, "input_b"},
      {"logical_right_shift", "LOGICAL_RIGHT_SHIFT"}, {"squared_difference", "SQUARED_DIFFERENCE", kInPlace},
      {"bias_gelu", "BIAS_GELU", kInPlace | kOnlyFloats}, {"ldexp", "LDEXP", kInPlace | kOfFloats},
      {"logaddexp", "LOGADDEXP", kInPlace | kOfFloats}, {"logaddexp2", "LOGADDEXP2", kInPlace | kOfFloats},
      {"xlogy", "XLOGY", kOfFloats}, {"gcd", "GCD", kOnlyTensors}, {"lcm", "LCM", kOnlyTensors},
      {"atan2", "ATAN2", kOnlyTensors | kOneFormat, Bare}, {"hypot", "HYPOT", kOnlyTensors | kOfFloats, Bare},
      {"nextafter", "NEXTAFTER", kOnlyTensors | kOfFloats, Bare}};
}
// clang-format on

NamedFunction in_place_form(NamedFunction named) {
  named.name += '_';
  named.traits &= ~kNumberFirst;
  named.number = nullptr;
  if (named.op_type != "ADD" && named.op_type != "SUB") {
    named.first = "input_a";
    named.second = "input_b";
  }
  return named;
}

std::vector<Parameter> parameters_of(const NamedFunction& named) {
  const CppForm form = named.form;
  const bool has_activations = form == CppForm::Whole || form == CppForm::KeepsFormat;
  Parameter second = named.number != nullptr ? positional(named.second, None()) : positional(named.second);
  std::vector<Parameter> all = {positional(named.first).of(Binary::Lhs).or_number(),
                                std::move(second).of(Binary::Rhs).or_number()};
  const auto add = [&](Parameter parameter, bool is_in_cpp = false) {
    all.push_back(is_in_cpp ? std::move(parameter) : std::move(parameter).in_python());
  };
  if (named.number != nullptr) add(keyword(named.number, None()));
  add(keyword("fast_and_approximate_mode", None()));
  if (!named.writes_input()) {
    if (form == CppForm::Rounding) all.push_back(cpp_filler("false"));
    add(keyword("rounding_mode", None()), form == CppForm::Rounding);
    add(keyword("dtype", None()), form == CppForm::Whole || form == CppForm::Rounding);
    all = with_result_keywords(std::move(all), ResultKeywords::OutputTensor);
  }
  if (has_activations) all.push_back(cpp_filler());
  for (const char* name : {"activations", "input_tensor_a_activations", "input_tensor_b_activations"})
    add(keyword(name, List()), has_activations);
  add(keyword("sub_core_grids", None()));
  add(keyword("sub_device_id", None()));
  return all;
}

// One call, on its way from the arguments to the op.
struct BinaryCall {
  Binary params;
  TensorRef a;
  TensorRef b;  // Null beside a number.
  bool number_is_float = false;
};

// The op takes its tensor first, so a number in front changes places with it.
BinaryCall read_call(const NamedFunction& named, const Arguments& given) {
  Given first = given[named.first];
  Given second = given[named.number != nullptr && given[named.number] ? named.number : named.second];
  Binary params{.on_a = given["input_tensor_a_activations"].activations(),
                .on_b = given["input_tensor_b_activations"].activations(),
                .on_output = given["activations"].activations(),
                .logical_shift = named.op_type == "LOGICAL_RIGHT_SHIFT"};
  binary_recipe(named.op_type).apply_to(params);
  if (named.is(kNumberFirst) && !first.is_tensor() && second.is_tensor()) {
    std::swap(first, second);
    std::swap(params.on_a, params.on_b);
    params.reversed = true;
  }
  const TensorRef a = first.tensor();
  if (second.is_tensor()) return {params, a, second.tensor()};
  params.scalar = second.number();
  require(!named.is(kOnlyTensors), "it takes two tensors");
  return {params, a, nullptr, is_written_as_float(second)};
}

// Products and quotients cast integers that meet floats. The other functions take only a whole number.
void promote_integers(BinaryCall& call, Script& script) {
  using enum BinaryFunction;
  const Composer ttnn(script);
  const BinaryFunction function = call.params.function;
  const auto has_words = [](const TensorRef& x) {
    return is_among(x->spec.dtype, {DataType::Int32, DataType::UInt32});
  };
  const auto promote = [&](TensorRef& x, const TensorRef& other) {
    const DataType dtype = other->spec.dtype;
    if (has_words(x) && !is_integer(dtype)) x = ttnn.in_format(x, is_block_float(dtype) ? DataType::BFloat16 : dtype);
  };
  if (call.b && is_among(function, {Multiply, Divide})) {
    promote(call.a, call.b);
    promote(call.b, call.a);
  }
  if (!call.number_is_float || !is_integer(call.a->spec.dtype)) return;
  double& number = *call.params.scalar;
  if (has_words(call.a) && is_among(function, {Multiply, Divide, Remainder, Fmod})) {
    call.a = ttnn.in_format(call.a, DataType::Float32);
  } else if (is_among(function, {Maximum, Minimum})) {
    number = std::trunc(number);
  } else if (!std::isfinite(number) || number != std::trunc(number)) {
    throw Error("a tensor of integers cannot meet the number {}", number);
  }
}

// The matrix unit is the fast way, which float32 and integers never take.
void choose_unit(const NamedFunction& named, const Given& fast, const Destination& to, BinaryCall& call) {
  const auto is_exact = [](const TensorRef& x) {
    return !x || is_integer(x->spec.dtype) || x->spec.dtype == DataType::Float32;
  };
  Binary& params = call.params;
  const bool needs_sfpu = is_exact(call.a) && is_exact(call.b);
  const bool adds = named.op_type == "ADD" || named.op_type == "SUB" || named.op_type == "RSUB";
  if (adds && fast && !fast.flag()) {
    require(to.dtype.value_or(call.a->spec.dtype) == DataType::BFloat16,
            "fast_and_approximate_mode=False needs a result in bfloat16");
    params.on_sfpu = true;
  }
  const bool is_fast = fast.flag() && (named.op_type == "MUL" || named.op_type == "DIV");
  if (!needs_sfpu && (is_fast || named.op_type == "LDEXP")) params.on_sfpu = false;
  if (named.op_type == "BIAS_GELU") params.on_output.front().approximate = fast.flag();
  if (named.op_type != "RSUB") return;
  params.reversed = needs_sfpu || params.on_sfpu.has_value();
  if (params.reversed) return;
  params.function = BinaryFunction::Add;
  params.on_a.push_back({UnaryFunction::Neg});
}

// The op rounds a quotient of integers itself. That of floats takes a second op.
TensorRef run_division(BinaryCall call, RoundingMode mode, Destination to, Script& script) {
  const Activation round{mode == RoundingMode::Floor ? UnaryFunction::Floor : UnaryFunction::Trunc};
  const bool of_integers = is_integer(call.a->spec.dtype);
  if (of_integers && mode == RoundingMode::Exact) {
    require(to.dtype.value_or(DataType::Float32) == DataType::Float32,
            "without a rounding_mode, the quotient of integers is float32");
    to.dtype = DataType::Float32;
  } else if (of_integers && mode == RoundingMode::Floor) {
    call.params.function = BinaryFunction::FloorDivide;
  } else if (of_integers && to.dtype && !is_integer(*to.dtype)) {
    call.params.on_output.insert(call.params.on_output.begin(), round);
  }
  const TensorRef quotient = run_binary(call.params, call.a, call.b, to, script);
  return of_integers || mode == RoundingMode::Exact ? quotient : run_unary({{round}}, quotient, to, script);
}

TensorRef run_power(BinaryCall call, const Destination& to, Script& script) {
  const double number = *std::exchange(call.params.scalar, std::nullopt);
  if (std::exchange(call.params.reversed, false)) {
    std::swap(call.params.on_a, call.params.on_b);
    return run_binary(call.params, Composer(script).filled_like(call.a, number), call.a, to, script);
  }
  require(call.a->spec.tiled() || !is_integer(call.a->spec.dtype), "integers must be tilized");
  return run_unary({{{UnaryFunction::Power, {number}}}}, call.a, to, script);
}

Argument bind_binary(const NamedFunction& named, const Arguments& given, Script& script) {
  using enum BinaryFunction;
  BinaryCall call = read_call(named, given);
  Binary& params = call.params;
  const DataType dtype = call.a->spec.dtype;
  require(!named.is(kOnlyFloats) || !is_integer(dtype), "it takes no integers");
  require(!named.is(kOneFormat) || !call.b || call.b->spec.dtype == dtype, "both operands must have the same format");
  require(!params.logical_shift || dtype != DataType::UInt16, "it takes no uint16");
  require(params.function == Divide || !given["rounding_mode"], "only a division takes a rounding_mode");
  const Destination to = destination_of(given, script, named.writes_input() ? call.a : nullptr);
  if (params.function == Power && params.scalar) return run_power(call, to, script);
  promote_integers(call, script);
  choose_unit(named, given["fast_and_approximate_mode"], to, call);
  if (params.function == Divide) return run_division(call, rounding_mode_of(given), to, script);
  if (params.scalar && named.name == "bias_gelu") {
    const std::vector<Activation> steps = std::exchange(params.on_output, {});
    return run_unary({steps}, run_binary(params, call.a, nullptr, to, script), to, script);
  }
  // Beside a number TTNN drops the activations of these two, and a dtype keeps a remainder from its unary op.
  if (params.scalar && is_among(params.function, {Maximum, Minimum})) params = {params.function, params.scalar};
  if (params.scalar && params.function == Remainder && given["dtype"]) params.on_sfpu = true;
  return run_binary(params, call.a, call.b, to, script);
}

Signature binary_signature(const NamedFunction& named) {
  const bool is_composite = named.form == CppForm::Bare || named.form == CppForm::Rounding;
  return {named.name, is_composite ? "eltwise/binary/binary_composite.hpp" : "eltwise/binary/binary.hpp",
          parameters_of(named), std::bind_front(bind_binary, named)};
}

Argument listed_unless_empty(const std::vector<Activation>& chain) {
  return only_if(!chain.empty(), List{{chain.begin(), chain.end()}, "Activations"});
}

}  // namespace

TensorRef run_binary(Binary params, const TensorRef& a, const TensorRef& b, const Destination& to, Script& script) {
  params.cores = to.cores;
  // Only comparisons take uint8.
  const DataType own = a->spec.dtype == DataType::UInt8 ? DataType::UInt16 : a->spec.dtype;
  TensorSpec result = broadcast_result({a, b}, to.dtype.value_or(own), to.memory);
  // Rows stay rows only among their like.
  if (b && b->spec.tiled()) result.layout = Layout::Tile;
  require(!to.tensor || result.tiled(), "it writes a given tensor only from tiles");
  return run_to(to, script, std::move(params), {a, b}, result);
}

std::vector<Signature> signatures(const Binary& /*op*/) {
  std::vector<Signature> all = binary_composites();
  std::ranges::move(quantizing_functions(), std::back_inserter(all));
  for (const NamedFunction& named : named_functions()) {
    all.push_back(binary_signature(named));
    if (named.is(kInPlace)) all.push_back(binary_signature(in_place_form(named)));
  }
  return all;
}

Invocation invocation(const Binary& params, const Site& site) {
  using enum BinaryFunction;
  const DataType type = site.call.input(Binary::Lhs).dtype;
  std::vector<NamedArgument> arguments;
  if (params.scalar) arguments.push_back({"input_tensor_b", number_for(*params.scalar, type)});
  if (params.function == Atan2 || params.function == Fmod) return site.with(arguments);
  // A dtype would keep it from TTNN's unary op.
  const bool is_unary = params.function == Remainder && params.scalar && site.output().dtype == type;
  if ((params.function < BitwiseAnd && !is_unary) || params.logical_shift)
    arguments.push_back({"dtype", site.output().dtype});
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
