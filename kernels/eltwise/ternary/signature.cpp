// ttnn.addcmul, addcdiv, lerp, mac and snake_beta. For some formats TTNN makes them of binary functions.

#include <algorithm>
#include <cmath>

#include "kernels/eltwise/broadcasting.h"
#include "kernels/eltwise/operands.h"
#include "kernels/eltwise/ternary/op.h"
#include "kernels/eltwise/unary/composites.h"

namespace tensim::kernels {
namespace {

struct TernaryNames {
  TernaryFunction function;
  std::array<const char*, 3> operands;
};

constexpr std::array<TernaryNames, 5> kTernaryNames = {{
    {TernaryFunction::Addcmul, {"input_a", "input_b", "input_c"}},
    {TernaryFunction::Addcdiv, {"input_a", "input_b", "input_c"}},
    {TernaryFunction::Lerp, {"input", "end", "weight"}},
    {TernaryFunction::Mac, {"input_tensor_a", "input_tensor_b", "input_tensor_c"}},
    {TernaryFunction::SnakeBeta, {"input_tensor", "alpha", "beta"}},
}};

bool has_factor(TernaryFunction function) {
  return function == TernaryFunction::Addcmul || function == TernaryFunction::Addcdiv;
}

// The op cannot spread a block format across a tile, nor divide one, and of integers it has only addcmul.
bool is_made_of_binaries(TernaryFunction function, const std::vector<TensorRef>& tensors, const TensorSpec& result) {
  const auto spreads = [&](const TensorRef& x) { return spread_of(x->spec, result) != Spread::None; };
  const DataType dtype = tensors[0]->spec.dtype;
  if (function == TernaryFunction::SnakeBeta) return false;
  if (!has_factor(function)) return is_integer(dtype);
  return is_block_float(dtype) && (function == TernaryFunction::Addcdiv || std::ranges::any_of(tensors, spreads));
}

TensorRef run_as_binaries(const Ternary& params, const Argument& b, const Argument& c, const Arguments& given,
                          Script& script) {
  const Composer ttnn(script, given.memory());
  const TensorRef a = given.input();
  if (params.function == TernaryFunction::Mac) return ttnn.last(given, "add", {ttnn("multiply", {a, b}), c});
  if (params.function == TernaryFunction::Lerp)
    return ttnn.last(given, "add", {a, ttnn("multiply", {ttnn("subtract", {b, a}), c})});
  const TensorRef scaled = ttnn("multiply", {b, params.value});
  if (params.function == TernaryFunction::Addcmul) return ttnn.last(given, "add", {a, ttnn("multiply", {scaled, c})});
  const TensorRef sum = ttnn("add", {a, ttnn("divide", {scaled, c})});
  const TensorRef sign = ttnn("sign", {b});
  const TensorRef by_zero = ttnn("multiply", {ttnn("where", {ttnn("eqz", {b}), double{NAN}, sign}), double{INFINITY}});
  return ttnn.last(given, "where", {ttnn("eqz", {c}), by_zero, sum});
}

Argument bind_ternary(const TernaryNames& names, const Arguments& given, Script& script) {
  const TernaryFunction function = names.function;
  std::vector<TensorRef> tensors = {given.input()};
  const auto read = [&](const Given& operand, bool may_be_number) -> std::optional<double> {
    if (may_be_number && !operand.is_tensor()) return operand.number();
    tensors.push_back(operand.tensor());
    return std::nullopt;
  };
  const Given b = given[names.operands[1]];
  const Given c = given[names.operands[2]];
  const Destination to = destination_of(given, script);
  const Ternary params{function, read(b, function == TernaryFunction::Mac),
                       read(c, function == TernaryFunction::Mac || function == TernaryFunction::Lerp),
                       has_factor(function) ? given["value"].number() : 1, to.cores};
  const TensorSpec result = broadcast_result(tensors, to.dtype, to.memory);
  if (is_made_of_binaries(function, tensors, result)) {
    return run_as_binaries(params, params.second ? Argument(*params.second) : b.value(),
                           params.third ? Argument(*params.third) : c.value(), given, script);
  }
  if (params.second && params.third)
    return run_unary({{{UnaryFunction::MacScalars, {*params.second, *params.third}}}}, tensors[0], to, script);
  return run_to(to, script, params, tensors, result);
}

}  // namespace

std::vector<Signature> signatures(const Ternary& /*op*/) {
  std::vector<Signature> all;
  for (const TernaryNames& names : kTernaryNames) {
    const auto& [a, b, c] = names.operands;
    std::vector parameters = {positional(a).of(Ternary::Input), positional(b), positional(c)};
    if (has_factor(names.function)) parameters.push_back(keyword("value", 1.0));
    const ResultKeywords keywords =
        names.function == TernaryFunction::Mac ? ResultKeywords::SubCoreGrids : ResultKeywords::OutputTensor;
    all.push_back({to_string(names.function), "", with_result_keywords(std::move(parameters), keywords),
                   std::bind_front(bind_ternary, names)});
  }
  return all;
}

Invocation invocation(const Ternary& params, const Site& site) {
  const auto& names = std::ranges::find(kTernaryNames, params.function, &TernaryNames::function)->operands;
  std::vector<NamedArgument> arguments = {
      {names[1], params.second ? Argument(*params.second) : site.operand(Ternary::Others)},
      {names[2], params.third ? Argument(*params.third) : site.inputs.back()}};
  if (has_factor(params.function)) arguments.push_back({"value", params.value});
  return site.as(to_string(params.function), std::move(arguments));
}

}  // namespace tensim::kernels
