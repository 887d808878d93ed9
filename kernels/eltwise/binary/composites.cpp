#include "kernels/eltwise/binary/composites.h"

#include <cmath>

#include "kernels/core/rules.h"
#include "kernels/eltwise/binary/recipes.h"
#include "kernels/eltwise/unary/composites.h"

namespace tensim::kernels {
namespace {

TensorRef run_on_operands(Binary params, const Arguments& given, Script& script) {
  return run_binary(std::move(params), given.input(), given.operand(Binary::Rhs), destination_of(given, script),
                    script);
}

Argument bind_with_alpha(const char* op_type, const Arguments& given, Script& script) {
  Binary params;
  binary_recipe(op_type).apply_to(params);
  params.on_b.back().arguments = {given["alpha"].number()};
  return run_on_operands(params, given, script);
}

Argument bind_isclose(const Arguments& given, Script& script) {
  const auto as_float = [&](const TensorRef& x) {
    return x->spec.dtype == DataType::Int32 ? Composer(script).in_format(x, DataType::Float32) : x;
  };
  const TensorRef a = as_float(given.input());
  const Binary params{.function = BinaryFunction::IsClose,
                      .arguments = {given["rtol"].number(), given["atol"].number(), given["equal_nan"].number()}};
  return run_binary(params, a, as_float(given.operand(Binary::Rhs)), destination_of(given, script), script);
}

Argument bind_clamped_glu(const Arguments& given, Script& script) {
  const double limit = given["limit"].number();
  return run_on_operands({.function = BinaryFunction::Multiply,
                          .on_a = {{UnaryFunction::Minimum, {limit}}, {UnaryFunction::Silu}},
                          .on_b = {{UnaryFunction::Clamp, {-limit, limit}}}},
                         given, script);
}

Argument bind_situ_glu(const Arguments& given, Script& script) {
  const Destination to = destination_of(given, script);
  const Destination between{.memory = to.memory, .cores = to.cores};
  const Binary multiply{BinaryFunction::Multiply};
  const auto capped = [&](const TensorRef& x, const char* beta) {
    return run_unary({{{UnaryFunction::Softcap, {given[beta].number()}}}}, x, between, script);
  };
  TensorRef gate = capped(given.input(), "beta1");
  gate = run_binary(multiply, gate, run_unary({{{UnaryFunction::Sigmoid}}}, given.input(), between, script), between,
                    script);
  return run_binary(multiply, gate, capped(given.operand(Binary::Rhs), "beta2"), to, script);
}

double divisor_of(const Arguments& given) { return given[given["value"] ? "value" : "input_tensor_b"].number(); }

Argument bind_div_no_nan(const Arguments& given, Script& script) {
  const Composer ttnn(script, given.memory());
  const TensorRef a = given.input();
  if (const TensorRef b = given.operand(Binary::Rhs)) {
    const TensorRef quotient = ttnn("div", {a, b});
    return ttnn("where", {ttnn("eqz", {b}), 0.0, quotient});
  }
  return divisor_of(given) == 0 ? ttnn.filled_like(a, 0) : ttnn("multiply", {a, 1 / divisor_of(given)});
}

Argument bind_floor_div(const Arguments& given, Script& script) {
  const Composer ttnn(script, given.memory());
  const TensorRef a = given.input();
  if (const TensorRef b = given.operand(Binary::Rhs)) {
    const TensorRef quotient = ttnn("div", {a, b});
    const TensorRef whole = ttnn("div", {a, b}, {{"rounding_mode", std::string("floor")}});
    return ttnn("where", {ttnn("isinf", {quotient}), quotient, whole});
  }
  if (divisor_of(given) != 0) return ttnn("floor", {ttnn("multiply", {a, 1 / divisor_of(given)})});
  return ttnn("where", {ttnn("eqz", {a}), double{NAN}, ttnn("multiply", {ttnn("sign", {a}), double{INFINITY}})});
}

// By Horner's rule, from the highest power.
Argument bind_polyval(const Arguments& given, Script& script) {
  const Composer ttnn(script, given.memory());
  const TensorRef x = given.input();
  const std::vector<Given> coefficients = given["coeffs"].items();
  require(!coefficients.empty(), "it needs a coefficient");
  if (coefficients.size() == 1) return ttnn.filled_like(x, coefficients[0].number());
  Argument sum = coefficients[0].number();
  for (const Given& coefficient : std::span(coefficients).subspan(1))
    sum = ttnn("add", {ttnn("multiply", {x, sum}), coefficient.number()});
  return sum;
}

// The weight is a number, a list of one, or a tensor with an element for each channel of dimension 1.
Argument bind_prelu(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const Given weight = given["weight"];
  if (!weight.is_tensor()) {
    const std::vector<Given> slopes = weight.value().as<List>() != nullptr ? weight.items() : std::vector{weight};
    if (slopes.size() != 1) weight.refuse("a tensor, a number or a list of one number");
    return run_unary({{{UnaryFunction::Prelu, {slopes[0].number()}}}}, x, destination_of(given, script), script);
  }
  const Shape& shape = x->spec.shape;
  TensorRef slopes = weight.tensor();
  require(shape.size() > 1 && slopes->spec.volume() == shape[1], "the weight needs an element for each channel");
  if (shape.size() > 2) {
    Shape along_channels(shape.size(), 1);
    along_channels[1] = shape[1];
    slopes = script.call("reshape", {slopes, integer_list(along_channels)});
  }
  const Composer ttnn(script, given.memory());
  return ttnn("where", {ttnn("ltz", {x}), script.call("multiply", {x, slopes}), x});
}

// A column times a row. Single vectors of short floats take a matmul.
Argument bind_outer(const Arguments& given, Script& script) {
  const TensorRef a = given.input();
  const TensorRef b = given.operand(Binary::Rhs);
  const DataType dtype = a->spec.dtype;
  require(dtype == b->spec.dtype, "both operands must have the same format");
  require(!a->spec.shape.empty() && !b->spec.shape.empty(), "each operand needs a dimension");
  const Composer ttnn(script, given.memory());
  const TensorRef column = script.call("unsqueeze", {a, -1});
  const TensorRef row = script.call("unsqueeze", {b, -2});
  const bool has_batches = column->spec.batches() > 1 || row->spec.batches() > 1;
  if (has_batches || !is_among(dtype, {DataType::BFloat16, DataType::Bfp8})) return ttnn("multiply", {column, row});
  const auto tiled = [&](const TensorRef& x) {
    return x->spec.tiled() ? x : script.call("to_layout", {x, Layout::Tile});
  };
  return ttnn("matmul", {tiled(column), tiled(row)});
}

}  // namespace

std::vector<Signature> binary_composites() {
  const Parameter a = positional("input_tensor_a").of(Binary::Lhs);
  const Parameter b = positional("input_tensor_b").of(Binary::Rhs);
  const std::vector with_alpha = with_result_keywords({a, b, positional("alpha")}, ResultKeywords::OutputTensor);
  const std::vector dividing = {a, positional("input_tensor_b", None()).of(Binary::Rhs).or_number(),
                                keyword("value", None()), memory_config()};
  const auto gating = [](std::vector<Parameter> own) {
    own.insert(own.begin(), {positional("gate").of(Binary::Lhs), positional("up").of(Binary::Rhs)});
    own.insert(own.end(), {memory_config(), keyword("sub_core_grids", None()), keyword("sub_device_id", None())});
    return own;
  };
  return {{"addalpha", "", with_alpha, std::bind_front(bind_with_alpha, "ADDALPHA")},
          {"subalpha", "", with_alpha, std::bind_front(bind_with_alpha, "SUBALPHA")},
          {"isclose",
           "",
           {a, b, keyword("rtol", 1e-5), keyword("atol", 1e-8), keyword("equal_nan", false), memory_config()},
           bind_isclose},
          {"clamped_silu_glu", "", gating({positional("limit")}), bind_clamped_glu},
          {"situ_glu", "", gating({positional("beta1"), positional("beta2")}), bind_situ_glu},
          {"div_no_nan", "", dividing, bind_div_no_nan},
          {"floor_div", "", dividing, bind_floor_div},
          {"polyval", "", {a, positional("coeffs"), memory_config()}, bind_polyval},
          {"prelu", "", {a, positional("weight"), memory_config()}, bind_prelu},
          {"outer", "", {a, b, memory_config()}, bind_outer}};
}

}  // namespace tensim::kernels
