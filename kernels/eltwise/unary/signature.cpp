// TTNN's functions of one tensor, ttnn.unary_chain and the casts.

#include <algorithm>
#include <cmath>

#include "kernels/core/rules.h"
#include "kernels/core/script.h"
#include "kernels/eltwise/unary/op.h"

namespace tensim::kernels {
namespace {

constexpr const char* kHeader = "eltwise/unary/unary.hpp";

struct PlainFunction {
  const char* name;
  UnaryFunction function;
  const char* in_cpp = nullptr;  // The arguments between the tensor and the memory config.
};

// clang-format off
std::vector<PlainFunction> plain_functions() {
  using enum UnaryFunction;
  return {
      {"abs", Abs}, {"acos", Acos}, {"acosh", Acosh}, {"asin", Asin}, {"asinh", Asinh}, {"atan", Atan},
      {"atanh", Atanh}, {"bitwise_not", BitwiseNot}, {"cbrt", Cbrt}, {"ceil", Ceil}, {"cos", Cos}, {"cosh", Cosh},
      {"erf", Erf, "false"}, {"erfc", Erfc}, {"erfinv", Erfinv}, {"exp", Exp, "false"}, {"exp2", Exp2},
      {"expm1", Expm1}, {"floor", Floor}, {"frac", Frac}, {"hardsigmoid", Hardsigmoid}, {"hardswish", Hardswish},
      {"identity", Identity}, {"isfinite", IsFinite}, {"log", Log, "false"}, {"log10", Log10, "false"},
      {"log1p", Log1p, "false"}, {"log2", Log2, "false"}, {"log_sigmoid", LogSigmoid}, {"logical_not", LogicalNot},
      {"mish", Mish, "false"}, {"neg", Neg}, {"reciprocal", Reciprocal}, {"relu", Relu}, {"relu6", Relu6},
      {"round", Round, "0"}, {"rsqrt", Rsqrt, "false"},
      {"sigmoid", Sigmoid, "4, ttnn::operations::unary::SigmoidMode::ACCURATE"}, {"sign", Sign}, {"signbit", Signbit},
      {"silu", Silu}, {"sin", Sin}, {"sinh", Sinh}, {"softplus", Softplus, "1.0F, 20.0F"}, {"softsign", Softsign},
      {"sqrt", Sqrt, "false"}, {"square", Square}, {"tan", Tan}, {"tanh", Tanh}, {"trunc", Trunc}};
}
// clang-format on

// A tensor, the function's own parameters, and a memory config.
std::vector<Parameter> around(std::vector<Parameter> own) {
  own.insert(own.begin(), positional("input_tensor").of(Unary::Input));
  own.push_back(memory_config());
  return own;
}

Parameter fast_mode() { return keyword("fast_and_approximate_mode", false).in_python(); }

Argument run_chain(std::vector<Activation> chain, const Arguments& given, Script& script) {
  return script.run(Unary{std::move(chain)}, {given.input()}, like(given.input(), {.memory = given.memory()}));
}

Signature plain_signature(const PlainFunction& plain) {
  std::vector<Parameter> own = {fast_mode()};
  if (plain.in_cpp != nullptr) own.push_back(cpp_filler(plain.in_cpp));
  return {plain.name, kHeader, around(std::move(own)),
          [function = plain.function](const Arguments& given, Script& script) {
            const std::vector<double> parameters(given["fast_and_approximate_mode"].flag() ? 1 : 0, 1);
            return run_chain({activation_of(function, parameters)}, given, script);
          }};
}

Signature with_number(std::string name, UnaryFunction function, const Parameter& number) {
  return {std::move(name), kHeader, around({number}),
          [function, key = number.name](const Arguments& given, Script& script) {
            return run_chain({{function, {given[key].number()}}}, given, script);
          }};
}

Argument bind_chain(const Arguments& given, Script& script) {
  return run_chain(given["ops_chain"].activations(), given, script);
}

Argument bind_gelu(const Arguments& given, Script& script) {
  const std::string_view variant = given["variant"].symbol();
  const bool is_fast = given["fast_and_approximate_mode"].flag() || variant == "FastLut";
  return run_chain({{variant == "Tanh" ? UnaryFunction::GeluTanh : UnaryFunction::Gelu, {}, is_fast}}, given, script);
}

Argument bind_clamp(const Arguments& given, Script& script) {
  const double least = given["min"].optional_number().value_or(-INFINITY);
  const double most = given["max"].optional_number().value_or(INFINITY);
  return run_chain({{UnaryFunction::Clamp, {least, most}}}, given, script);
}

DataType cast_format(const Arguments& given) {
  if (const std::optional<DataType> dtype = given["dtype"].dtype()) return *dtype;
  given["dtype"].refuse("a ttnn.DataType");
}

Argument run_cast(bool keeps_bits, const Arguments& given, Script& script) {
  return script.run(Unary{{{UnaryFunction::Typecast}}, keeps_bits}, {given.input()},
                    like(given.input(), {.dtype = cast_format(given), .memory = given.memory()}));
}

Argument bind_typecast(const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const DataType dtype = cast_format(given);
  if (input->on_device || is_integer(dtype) || is_integer(input->spec.dtype)) return run_cast(false, given, script);
  return script.converted_on_host(input, dtype, input->spec.layout);
}

Argument bind_bitcast(const Arguments& given, Script& script) {
  using enum DataType;
  for (const DataType dtype : {given.input()->spec.dtype, cast_format(given)})
    require(is_among(dtype, {Float32, Int32, UInt32}), "only formats of 32 bits are modelled");
  return run_cast(true, given, script);
}

}  // namespace

std::vector<Signature> signatures(const Unary& /*op*/) {
  std::vector<Signature> all = {
      {"unary_chain", kHeader, around({positional("ops_chain")}), bind_chain},
      {"gelu", kHeader, around({keyword("variant", None()).in_python(), fast_mode(), cpp_filler("false")}), bind_gelu},
      with_number("elu", UnaryFunction::Elu, keyword("alpha", 1.0)),
      with_number("celu", UnaryFunction::Celu, keyword("alpha", 1.0)),
      with_number("leaky_relu", UnaryFunction::LeakyRelu, positional("negative_slope")),
      {"clamp", "eltwise/unary/unary_composite.hpp", around({positional("min", None()), positional("max", None())}),
       bind_clamp},
      {"typecast", "copy/typecast/typecast.hpp", around({positional("dtype")}), bind_typecast},
      {"bitcast", kHeader, around({positional("dtype")}), bind_bitcast},
      // The overload of ttnn::pow for a fixed exponent.
      {.name = "pow_by_number", .parameters = around({positional("exponent")}), .spelling = {"ttnn.pow"}}};
  std::ranges::transform(plain_functions(), std::back_inserter(all), plain_signature);
  return all;
}

Invocation invocation(const Unary& params, const Site& site) {
  using enum UnaryFunction;
  if (params.chain.size() != 1 || params.chain[0].function == GeluTanh)
    return site.as("unary_chain", {{"ops_chain", List{{params.chain.begin(), params.chain.end()}, "Activations"}}});
  const Activation& step = params.chain[0];
  const auto number = [&](size_t place) {
    return number_for(step.arguments.at(place), site.call.input(Unary::Input).dtype);
  };
  switch (step.function) {
    case Typecast: return site.with({{"dtype", site.output().dtype}});
    case Clamp: return site.with({{"min", number(0)}, {"max", number(1)}});
    case Power: return site.as("pow_by_number", {{"exponent", number(0)}});
    case LeakyRelu: return site.with({{"negative_slope", step.arguments.at(0)}});
    case Elu:
    case Celu: return site.with({{"alpha", step.arguments.at(0)}});
    default: return site.with();
  }
}

}  // namespace tensim::kernels
