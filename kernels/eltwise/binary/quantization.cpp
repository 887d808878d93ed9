// ttnn.quantize, dequantize and requantize. With a number as the zero point each is one function of the SFPU. With a
// tensor, TTNN makes it of plain arithmetic and casts.

#include <algorithm>

#include "kernels/core/rules.h"
#include "kernels/eltwise/binary/composites.h"
#include "kernels/eltwise/unary/composites.h"

namespace tensim::kernels {
namespace {

// A scale or a zero point.
struct Coefficient {
  TensorRef tensor;
  double number = 0;

  explicit Coefficient(const Given& given)
      : tensor(given.is_tensor() ? given.tensor() : nullptr), number(tensor ? 0 : given.number()) {}
};

// How real numbers map to integers: for the whole tensor, or for each place along an axis.
struct Scheme {
  Coefficient scale;
  Coefficient zero_point;
  std::optional<int> axis;

  [[nodiscard]] bool is_numbers() const { return !scale.tensor && !zero_point.tensor; }
};

Scheme read_scheme(const Arguments& given, const std::string& prefix, bool is_along_axis) {
  const TensorRef x = given.input();
  Scheme scheme{Coefficient(given[prefix + "scale"]), Coefficient(given[prefix + "zero_point"])};
  if (is_along_axis) scheme.axis = given["axis"].axis(x);
  require(!is_along_axis || scheme.scale.tensor, "with an axis, the scale must be a tensor");
  for (const TensorRef& tensor : {scheme.scale.tensor, scheme.zero_point.tensor}) {
    if (!tensor) continue;
    require(is_along_axis || tensor->spec.volume() == 1, "without an axis, a scale or a zero point is one element");
    require(!scheme.axis || (!x->spec.shape.empty() && tensor->spec.shape == Shape{x->spec.shape[*scheme.axis]}),
            "a scale or a zero point must be a vector as long as the axis");
  }
  return scheme;
}

// A vector is cast, even to its own format, and laid along the axis. One element stays as it is.
TensorRef laid_along(const TensorRef& tensor, std::optional<int> axis, const TensorRef& x, DataType dtype,
                     Script& script) {
  if (!axis) return tensor;
  Shape shape(x->spec.shape.size(), 1);
  shape[*axis] = x->spec.shape[*axis];
  return script.call("reshape", {script.call("typecast", {tensor, dtype}), integer_list(shape)});
}

TensorRef cast_to(const Destination& to, const TensorRef& x, Script& script) {
  return run_unary({{{UnaryFunction::Typecast}}}, x, to, script);
}

TensorRef run_quantize(TensorRef x, const Scheme& scheme, const Destination& to, Script& script) {
  const Composer ttnn(script);
  if (is_block_float(x->spec.dtype)) x = ttnn.in_format(x, DataType::BFloat16);
  TensorRef scale = scheme.scale.tensor;
  if (scale) scale = laid_along(scale, scheme.axis, x, DataType::Float32, script);
  if (!scheme.zero_point.tensor) {
    Binary params{.function = BinaryFunction::Quantize, .arguments = {scheme.zero_point.number}};
    if (scale) scale = ttnn("reciprocal", {ttnn.in_format(scale, DataType::Float32)});
    if (!scale) params.scalar = 1 / scheme.scale.number;
    return run_binary(params, x, scale, to, script);
  }
  const DataType dtype = x->spec.dtype;
  const TensorRef zero_point = laid_along(scheme.zero_point.tensor, scheme.axis, x, dtype, script);
  const TensorRef scaled = ttnn("divide", {x, scale ? Argument(ttnn.in_format(scale, dtype)) : scheme.scale.number});
  return cast_to(to, ttnn("add", {scaled, ttnn.in_format(zero_point, dtype)}), script);
}

TensorRef run_dequantize(TensorRef x, const Scheme& scheme, const Destination& to, Script& script) {
  const Composer ttnn(script);
  TensorRef scale = scheme.scale.tensor;
  if (scale) scale = laid_along(scale, scheme.axis, x, DataType::Float32, script);
  Binary params{.function = BinaryFunction::Dequantize, .arguments = {scheme.zero_point.number}};
  if (scheme.zero_point.tensor) {
    const TensorRef zero_point = laid_along(scheme.zero_point.tensor, scheme.axis, x, DataType::Int32, script);
    x = ttnn("subtract", {ttnn.in_format(x, DataType::Int32), ttnn.in_format(zero_point, DataType::Int32)});
    x = ttnn.in_format(x, DataType::Float32);
    params = {BinaryFunction::Multiply};
  }
  if (!scale) params.scalar = scheme.scale.number;
  return run_binary(params, x, scale ? ttnn.in_format(scale, DataType::Float32) : nullptr, to, script);
}

// The two schemes are joined into one factor and one offset for each place along the axis.
TensorRef requantize_along_axis(const TensorRef& x, const Scheme& from, const Scheme& into, const Destination& to,
                                Script& script) {
  const Composer ttnn(script);
  const auto laid = [&](const Coefficient& vector) {
    return laid_along(vector.tensor, from.axis, x, DataType::Float32, script);
  };
  const TensorRef old_scale = laid(from.scale);
  const TensorRef old_zero = laid(from.zero_point);
  const TensorRef new_scale = laid(into.scale);
  const TensorRef new_zero = laid(into.zero_point);
  const TensorRef factor = ttnn("divide", {old_scale, new_scale});
  const TensorRef offset = ttnn("subtract", {new_zero, ttnn("multiply", {old_zero, factor})});
  const TensorRef scaled = ttnn("multiply", {ttnn.in_format(x, DataType::Float32), factor});
  return cast_to(to, ttnn("add", {scaled, offset}, {{"memory_config", to.memory}}), script);
}

Destination integer_destination(const Arguments& given, Script& script) {
  Destination to = destination_of(given, script);
  to.dtype = to.dtype.value_or(DataType::Int32);
  require(is_among(*to.dtype, {DataType::Int32, DataType::UInt8}), "the result must be int32 or uint8");
  require(!given["axis"] || to.dtype == DataType::Int32, "with an axis, the result must be int32");
  return to;
}

TensorRef quantized_input(const Arguments& given) {
  require(is_among(given.input()->spec.dtype, {DataType::Int32, DataType::UInt8}), "the input must be int32 or uint8");
  return given.input();
}

Argument bind_quantize(const Arguments& given, Script& script) {
  require(!is_integer(given.input()->spec.dtype), "it takes no integers");
  const Scheme scheme = read_scheme(given, "", static_cast<bool>(given["axis"]));
  return run_quantize(given.input(), scheme, integer_destination(given, script), script);
}

Argument bind_dequantize(const Arguments& given, Script& script) {
  Destination to = destination_of(given, script);
  to.dtype = to.dtype.value_or(DataType::BFloat16);
  require(is_among(*to.dtype, {DataType::BFloat16, DataType::Float32}), "the result must be bfloat16 or float32");
  return run_dequantize(quantized_input(given), read_scheme(given, "", static_cast<bool>(given["axis"])), to, script);
}

Argument bind_requantize(const Arguments& given, Script& script) {
  const TensorRef x = quantized_input(given);
  const Destination to = integer_destination(given, script);
  const Scheme from = read_scheme(given, "in_", given["axis"] && given["in_scale"].is_tensor());
  const Scheme into = read_scheme(given, "out_", given["axis"] && given["out_scale"].is_tensor());
  if (from.is_numbers() && into.is_numbers()) {
    const double factor = from.scale.number / into.scale.number;
    const double offset = into.zero_point.number - from.zero_point.number * factor;
    return run_binary({.function = BinaryFunction::Requantize, .scalar = factor, .arguments = {offset}}, x, nullptr, to,
                      script);
  }
  if (from.axis && into.axis && from.zero_point.tensor && into.zero_point.tensor)
    return requantize_along_axis(x, from, into, to, script);
  return run_quantize(run_dequantize(x, from, {.dtype = DataType::BFloat16}, script), into, to, script);
}

std::vector<Parameter> quantizing_parameters(std::initializer_list<const char*> coefficients) {
  std::vector<Parameter> all = {positional("input_tensor").of(Binary::Lhs)};
  for (const char* name : coefficients) all.push_back(positional(name));
  all.insert(all.end(), {keyword("axis", None()), keyword("dtype", None())});
  return with_result_keywords(std::move(all), ResultKeywords::OutputTensor);
}

}  // namespace

std::vector<Signature> quantizing_functions() {
  return {{"quantize", "", quantizing_parameters({"scale", "zero_point"}), bind_quantize},
          {"dequantize", "", quantizing_parameters({"scale", "zero_point"}), bind_dequantize},
          {"requantize", "", quantizing_parameters({"in_scale", "in_zero_point", "out_scale", "out_zero_point"}),
           bind_requantize}};
}

}  // namespace tensim::kernels
