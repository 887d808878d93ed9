// TTNN's functions of one tensor, ttnn.unary_chain and the casts.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/core/rules.h"
#include "kernels/eltwise/binding.h"
#include "kernels/eltwise/unary/composites.h"
#include "kernels/eltwise/unary/op.h"

namespace tensim::kernels {
namespace {

constexpr const char* kHeader = "eltwise/unary/unary.hpp";

// A function that is one step of the SFPU.
struct OneStep {
  const char* name;
  UnaryFunction function;
  std::vector<Parameter> numbers;  // The step's parameters, in their order.
  const char* in_cpp = nullptr;    // The arguments between those and the memory config.
};

// clang-format off
std::vector<OneStep> one_step_functions() {
  using enum UnaryFunction;
  const auto python = [](const char* name, Argument usual) { return keyword(name, std::move(usual)).in_python(); };
  return {
      {"abs", Abs}, {"acos", Acos}, {"acosh", Acosh}, {"alt_complex_rotate90", AltComplexRotate90}, {"asin", Asin},
      {"asinh", Asinh}, {"atan", Atan}, {"atanh", Atanh}, {"bitwise_not", BitwiseNot}, {"cbrt", Cbrt}, {"ceil", Ceil},
      {"cos", Cos}, {"cosh", Cosh}, {"digamma", Digamma}, {"eqz", Eqz}, {"erf", Erf, {}, "false"}, {"erfc", Erfc},
      {"erfinv", Erfinv}, {"exp", Exp, {}, "false"}, {"exp2", Exp2}, {"expm1", Expm1}, {"floor", Floor},
      {"frac", Frac}, {"gez", Gez}, {"gtz", Gtz}, {"hardmish", Hardmish}, {"hardsigmoid", Hardsigmoid},
      {"hardswish", Hardswish}, {"i0", I0}, {"i1", I1}, {"identity", Identity}, {"isfinite", IsFinite},
      {"isinf", IsInf}, {"isnan", IsNan}, {"isneginf", IsNegInf}, {"isposinf", IsPosInf}, {"lez", Lez},
      {"lgamma", Lgamma}, {"log", Log, {}, "false"}, {"log10", Log10, {}, "false"}, {"log1p", Log1p, {}, "false"},
      {"log2", Log2, {}, "false"}, {"log_sigmoid", LogSigmoid}, {"logical_not", LogicalNot}, {"ltz", Ltz},
      {"mish", Mish, {}, "false"}, {"neg", Neg}, {"nez", Nez}, {"reciprocal", Reciprocal}, {"relu", Relu},
      {"relu6", Relu6}, {"rsqrt", Rsqrt, {}, "false"}, {"sign", Sign}, {"signbit", Signbit}, {"silu", Silu},
      {"sin", Sin}, {"sinh", Sinh}, {"softsign", Softsign}, {"sqrt", Sqrt, {}, "false"}, {"square", Square},
      {"swish", Silu}, {"tan", Tan}, {"tanh", Tanh}, {"tanhshrink", Tanhshrink}, {"trunc", Trunc},

      {"celu", Celu, {keyword("alpha", 1.0)}},
      {"elu", Elu, {keyword("alpha", 1.0)}},
      {"fill", Fill, {positional("fill_value")}},
      {"hardshrink", Hardshrink, {keyword("lambd", 0.5)}},
      {"hardtanh", Hardtanh, {keyword("min_val", -1.0), keyword("max_val", 1.0)}},
      {"heaviside", Heaviside, {positional("value")}},
      {"leaky_relu", LeakyRelu, {positional("negative_slope")}},
      {"logit", Logit, {keyword("eps", None())}},
      {"relu_max", ReluMax, {positional("upper_limit")}},
      {"relu_min", ReluMin, {positional("lower_limit")}},
      {"round", Round, {python("decimals", 0)}, "0"},
      {"rpow", Rpow, {positional("exponent")}},
      {"selu", Selu, {keyword("scale", 1.0507), keyword("alpha", 1.67326)}},
      {"softcap", Softcap, {positional("beta")}},
      {"softplus", Softplus, {python("beta", 1.0), python("threshold", 20.0)}, "1.0F, 20.0F"},
      {"softshrink", Softshrink, {keyword("lambd", 0.5)}},
      {"threshold", Threshold, {positional("threshold"), positional("value")}},
      {"xielu", Xielu, {keyword("alpha_p", 0.8), keyword("alpha_n", 0.8)}}};
}
// clang-format on

// A tensor, the function's own parameters, and the keywords about its result.
std::vector<Parameter> around(std::vector<Parameter> own, ResultKeywords keywords = ResultKeywords::SubCoreGrids) {
  own.insert(own.begin(), positional("input_tensor").of(Unary::Input));
  return with_result_keywords(std::move(own), keywords);
}

Parameter fast_mode() { return keyword("fast_and_approximate_mode", false).in_python(); }

Argument run_chain(std::vector<Activation> chain, const Arguments& given, Script& script) {
  return run_unary({std::move(chain)}, given.input(), destination_of(given, script), script);
}

Argument bind_one_step(const OneStep& step, const Arguments& given, Script& script) {
  std::vector<double> parameters;
  for (const Parameter& number : step.numbers) {
    const bool may_be_none = number.usual && number.usual->as<None>() != nullptr;
    if (given[number.name] || !may_be_none) parameters.push_back(given[number.name].number());
  }
  if (given["fast_and_approximate_mode"].flag()) parameters.push_back(1);
  return run_chain({activation_of(step.function, parameters)}, given, script);
}

Signature one_step_signature(const OneStep& step) {
  std::vector<Parameter> own = step.numbers.empty() ? std::vector{fast_mode()} : step.numbers;
  if (step.in_cpp != nullptr) own.push_back(cpp_filler(step.in_cpp));
  return {step.name, kHeader, around(std::move(own)), std::bind_front(bind_one_step, step)};
}

Argument bind_scaling(double factor, const Arguments& given, Script& script) {
  return run_chain({{UnaryFunction::MultiplyScalar, {factor}}}, given, script);
}

Argument bind_chain(const Arguments& given, Script& script) {
  return run_chain(given["ops_chain"].activations(), given, script);
}

Argument bind_gelu(const Arguments& given, Script& script) {
  const std::string_view variant = given["variant"].symbol();
  const bool is_fast = given["fast_and_approximate_mode"].flag() || variant == "FastLut";
  return run_chain({{variant == "Tanh" ? UnaryFunction::GeluTanh : UnaryFunction::Gelu, {}, is_fast}}, given, script);
}

std::vector<Activation> sigmoid_by_fast_exp() {
  using enum UnaryFunction;
  return {{Neg}, {Exp, {}, true}, {AddScalar, {1}}, {Reciprocal}};
}

constexpr int64_t kWholeTile = 4;  // TTNN's VecMode::RC.

Argument bind_sigmoid(const Arguments& given, Script& script) {
  require(given["vector_mode"].integer() == kWholeTile, "only vector_mode=4, which computes whole tiles, is modelled");
  const std::string_view mode = given["mode"].symbol();
  if (mode == "AccurateWithFastExp") return run_chain(sigmoid_by_fast_exp(), given, script);
  const bool is_fast = given["fast_and_approximate_mode"].flag() || mode == "FastApproximate";
  return run_chain({{UnaryFunction::Sigmoid, {}, is_fast}}, given, script);
}

Argument bind_accurate_sigmoid(const Arguments& given, Script& script) {
  if (given["fast_and_approximate_mode"].flag()) return run_chain(sigmoid_by_fast_exp(), given, script);
  return run_chain({{UnaryFunction::Sigmoid}}, given, script);
}

Argument bind_rdiv(const Arguments& given, Script& script) {
  const auto mode = static_cast<double>(rounding_mode_of(given));
  return run_chain({{UnaryFunction::Rdiv, {given["value"].number(), mode}}}, given, script);
}

Argument bind_polygamma(const Arguments& given, Script& script) {
  const int64_t order = given["k"].integer();
  if (order < 1 || order > kHighestPolygamma) throw Error("k must be from 1 to {}, not {}", kHighestPolygamma, order);
  return run_chain({{UnaryFunction::Polygamma, {given["k"].number()}}}, given, script);
}

Argument bind_not_in_place(const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  return run_unary({{{UnaryFunction::LogicalNot}}}, input, destination_of(given, script, input), script);
}

Argument bind_dropout(const Arguments& given, Script& script) {
  const double seed = given["seed"].number();
  require(seed >= 0 && seed <= UINT32_MAX, "the seed must fit 32 bits without a sign");
  return run_chain({{UnaryFunction::Dropout, {given["probability"].number(), given["scale"].number(), seed}}}, given,
                   script);
}

Argument clamp_by_tensors(const Arguments& given, Script& script) {
  const Composer ttnn(script, given.memory());
  const TensorRef x = given.input();
  const TensorRef least = given["min"] ? given["min"].tensor() : nullptr;
  const TensorRef most = given["max"] ? given["max"].tensor() : nullptr;
  if (least && most) {
    const TensorRef lower = ttnn("minimum", {least, most});
    return ttnn.last(given, "maximum", {ttnn("minimum", {x, most}), lower});
  }
  const TensorRef bound = least ? least : most;
  return ttnn.last(given, "where", {ttnn(least ? "ge" : "le", {x, bound}), x, bound});
}

// The bounds of ttnn.clip are always floats.
Argument bind_clamp(bool takes_integers, const Arguments& given, Script& script) {
  const Given least = given["min"];
  const Given most = given["max"];
  require(least || most, "it needs min or max");
  if (least.is_tensor() || most.is_tensor()) return clamp_by_tensors(given, script);
  TensorRef input = given.input();
  const bool has_floats = !takes_integers || is_written_as_float(least) || is_written_as_float(most);
  if (has_floats && input->spec.dtype == DataType::Int32) input = Composer(script).in_format(input, DataType::Float32);
  const Activation clamp{UnaryFunction::Clamp,
                         {least.optional_number().value_or(-INFINITY), most.optional_number().value_or(INFINITY)}};
  return run_unary({{clamp}}, input, destination_of(given, script), script);
}

DataType cast_format(const Given& dtype) {
  if (const std::optional<DataType> format = dtype.dtype()) return *format;
  dtype.refuse("a ttnn.DataType");
}

// With two formats, the first is that of the input.
Argument bind_typecast(const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const DataType dtype = cast_format(given["dtype"]);
  if (const Given wanted = given["output_dtype"]) {
    require(dtype == input->spec.dtype, "the first of two formats must be that of the input");
    std::vector<NamedArgument> keywords;
    for (const char* name : {"memory_config", "output_tensor", "sub_core_grids"})
      keywords.push_back({name, given[name].value()});
    return Composer(script)("typecast", {input, cast_format(wanted)}, keywords);
  }
  if (!input->on_device && !is_integer(dtype) && !is_integer(input->spec.dtype))
    return script.converted_on_host(input, dtype, input->spec.layout);
  return run_chain({{UnaryFunction::Typecast}}, given, script);
}

Argument bind_bitcast(const Arguments& given, Script& script) {
  using enum DataType;
  const auto both_among = [&](std::initializer_list<DataType> formats) {
    return is_among(given.input()->spec.dtype, formats) && is_among(cast_format(given["dtype"]), formats);
  };
  require(both_among({Float32, Int32, UInt32}) || both_among({BFloat16, UInt16}),
          "only formats of 32 bits are modelled, and those of 16, each among themselves");
  return run_unary({{{UnaryFunction::Typecast}}, true}, given.input(), destination_of(given, script), script);
}

}  // namespace

TensorRef run_unary(Unary params, const TensorRef& input, const Destination& to, Script& script) {
  params.cores = to.cores;
  return run_to(to, script, std::move(params), {input}, like(input, {.dtype = to.dtype, .memory = to.memory}));
}

std::vector<Signature> signatures(const Unary& /*op*/) {
  using enum ResultKeywords;
  constexpr double kDegree = std::numbers::pi / 180;
  const std::vector bounds = {positional("min", None()), positional("max", None())};
  std::vector<Signature> all = {
      {"unary_chain", kHeader, around({positional("ops_chain")}), bind_chain},
      {"gelu", kHeader, around({keyword("variant", None()).in_python(), fast_mode(), cpp_filler("false")}), bind_gelu},
      {"sigmoid", kHeader,
       around({keyword("vector_mode", kWholeTile).in_python(), keyword("mode", None()).in_python(), fast_mode(),
               cpp_filler("4, ttnn::operations::unary::SigmoidMode::ACCURATE")}),
       bind_sigmoid},
      {"sigmoid_accurate", "", around({positional("fast_and_approximate_mode", false)}), bind_accurate_sigmoid},
      {"deg2rad", "", around({}), std::bind_front(bind_scaling, kDegree)},
      {"rad2deg", "", around({}), std::bind_front(bind_scaling, 1 / kDegree)},
      {"rdiv", "", around({positional("value"), keyword("rounding_mode", None())}), bind_rdiv},
      {"polygamma", "", around({positional("k")}, Memory), bind_polygamma},
      {"logical_not_", "", around({}, Memory), bind_not_in_place},
      {"experimental.dropout", "",
       around(
           {positional("probability"), positional("scale"), positional("seed"), keyword("use_per_device_seed", true)},
           OutputTensor),
       bind_dropout},
      {"clamp", "eltwise/unary/unary_composite.hpp", around(bounds, OutputTensor), std::bind_front(bind_clamp, true)},
      {"clip", "", around(bounds, Memory), std::bind_front(bind_clamp, false)},
      {"typecast", "copy/typecast/typecast.hpp",
       around({positional("dtype"), positional("output_dtype", None()).in_python()}), bind_typecast},
      {"bitcast", kHeader, around({positional("dtype")}), bind_bitcast},
      // The overload of ttnn::pow for a fixed exponent.
      {.name = "pow_by_number", .parameters = around({positional("exponent")}), .spelling = {"ttnn.pow"}}};
  std::ranges::transform(one_step_functions(), std::back_inserter(all), one_step_signature);
  std::ranges::move(unary_composites(), std::back_inserter(all));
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
