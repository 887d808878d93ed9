// Unary and binary ops, and where.
#include <algorithm>

#include "base/error.h"
#include "compiler/codegen/calls.h"

namespace tensim::compiler::codegen {
namespace {

using namespace kernels;

Code activations(const std::vector<Activation>& chain) {
  std::vector<Code> all;
  std::ranges::transform(chain, std::back_inserter(all), activation);
  return chain.empty() ? only_cpp("{}") : list(all, "Activations");
}

Code unary(const Unary& params, const Site& site) {
  using enum UnaryFunction;
  const Code& x = site.inputs[0];
  if (params.chain.size() > 1 || params.chain[0].function == GeluTanh)
    return call(name("ttnn.unary_chain"), {x, activations(params.chain), site.memory()});
  const Activation& step = params.chain[0];
  const auto argument = [&](size_t place) { return number(step.arguments.at(place), site.op.inputs[0].dtype); };
  std::vector<Code> own;
  // clang-format off
  switch (step.function) {
    case Typecast: own = {dtype(site.output().dtype)}; break;
    case Clamp: own = {argument(0), argument(1)}; break;
    case Power: own = {argument(0)}; break;
    case LeakyRelu: own = {real(step.arguments.at(0))}; break;
    case Elu: case Celu: own = {keyword("alpha", real(step.arguments.at(0)))}; break;
    case Softplus: own = {only_cpp("1.0F, 20.0F")}; break;
    case Round: own = {only_cpp("0")}; break;
    case Sigmoid: own = {only_cpp("4, ttnn::operations::unary::SigmoidMode::ACCURATE")}; break;
    case Log: case Log1p: case Log2: case Log10:
    case Gelu: case Exp: case Sqrt: case Rsqrt: case Erf: case Mish: own = {only_cpp("false")}; break;
    default: break;
  }
  // clang-format on
  own.insert(own.begin(), x);
  own.push_back(site.memory());
  return call(site.function(), own);
}

Code binary(const Binary& params, const Site& site) {
  using enum BinaryFunction;
  const DataType type = site.op.inputs[0].dtype;
  const Code& a = site.inputs[0];
  const Code b = params.scalar ? number(*params.scalar, type) : site.inputs[1];
  if (params.function == Atan2 || params.function == Fmod) return call(site.function(), {a, b, site.memory()});
  if (params.function == Divide && is_integer(type)) {
    return call(name("ttnn.div"),
                {a, b, only_cpp("false"), keyword("rounding_mode", quoted("trunc")), site.format(), site.memory()});
  }
  const bool keeps_format = params.function >= BitwiseAnd && !site.details.logical_shift;
  return call(site.function(), {a, b, keeps_format ? Code() : site.format(), site.memory(), unset(),
                                keyword("activations", activations(params.on_output)),
                                keyword("input_tensor_a_activations", activations(params.on_a)),
                                keyword("input_tensor_b_activations", activations(params.on_b))});
}

}  // namespace

Code spell_elementwise(const Site& site) {
  if (const auto* params = std::get_if<Unary>(&site.op.params)) return unary(*params, site);
  if (const auto* params = std::get_if<Binary>(&site.op.params)) return binary(*params, site);
  const auto& [if_true, if_false] = std::get<Where>(site.op.params);
  const DataType type = site.output().dtype;
  return call(site.function(), {site.inputs[0], if_true ? number(*if_true, type) : site.inputs[1],
                                if_false ? number(*if_false, type) : site.inputs.back(), site.memory()});
}

}  // namespace tensim::compiler::codegen
