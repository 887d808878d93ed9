#include "kernels/reduction/reduce/statistics.h"

#include <cmath>

#include "kernels/core/composition.h"

namespace tensim::kernels {
namespace {

Argument bind_loss(UnaryFunction function, const Arguments& given, Script& script) {
  const std::string_view reduction = given["reduction"].symbol();
  const NamedArgument memory{"memory_config", given.memory()};
  const TensorRef losses =
      call_with(script, "subtract", {given["input_reference"].tensor(), given["input_prediction"].tensor()},
                {memory, {"activations", List{{Activation{function}}}}});
  if (reduction.empty() || reduction == "NONE") return losses;
  if (reduction != "SUM" && reduction != "MEAN") given["reduction"].refuse("a ttnn.LossReductionMode");
  return call_with(script, reduction == "SUM" ? "sum" : "mean", {losses}, {memory});
}

Argument bind_outer_sum(const Arguments& given, Script& script) {
  const TensorRef x = given["input"].tensor();
  for (const Given& dim : given["dims"].items())
    require(dim.axis(x) + 2 < std::ssize(x->spec.shape), "it sums neither of the last two dimensions");
  return call_with(script, "sum", {x, given["dims"].value(), true},
                   {{"memory_config", given.memory()}, {"compute_kernel_config", given.compute()}});
}

Argument bind_activated_norm(const Arguments& given, Script& script) {
  std::vector<NamedArgument> keywords;
  for (const char* name : {"epsilon", "weight", "bias", "residual_input_tensor", "memory_config", "program_config",
                           "compute_kernel_config"})
    keywords.push_back({name, given[name].value()});
  const TensorRef normal = call_with(script, "rms_norm", {given["input_tensor"].tensor()}, keywords);
  if (!given["activation"]) return normal;
  script.approximate("the norm's fused activation is timed as an op of its own");
  return script.call("unary_chain", {normal, List{{given["activation"].activation()}}});
}

Argument bind_norm(const Arguments& given, Script& script) {
  const double order = given["p"].number();
  require(order > 0 && std::isfinite(order), "only a finite, positive p is modelled");
  script.approximate("the norm is timed as a power, a sum and a root");
  const TensorRef x = given["input"].tensor();
  const TensorRef sizes = script.call(order == 2 ? "square" : "abs", {x});
  const bool is_plain = order == 1 || order == 2;
  const TensorRef sum =
      call_with(script, "sum",
                {is_plain ? sizes : script.call("pow", {sizes, order}), given["dim"].value(), given["keepdim"].flag()},
                {{"memory_config", given.memory()}, {"compute_kernel_config", given.compute()}});
  if (order == 1) return sum;
  return order == 2 ? script.call("sqrt", {sum}) : script.call("pow", {sum, 1 / order});
}

}  // namespace

std::vector<Signature> statistics_signatures() {
  const std::vector pair = {positional("input_reference"), positional("input_prediction"), keyword("reduction", None()),
                            memory_config()};
  return {{"l1_loss", "", pair, std::bind_front(bind_loss, UnaryFunction::Abs)},
          {"mse_loss", "", pair, std::bind_front(bind_loss, UnaryFunction::Square)},
          {"experimental.fast_reduce_nc",
           "",
           {positional("input"), keyword("dims"), memory_config(), compute_config()},
           bind_outer_sum},
          {"experimental.dit_rms_norm_unary_fused",
           "",
           {positional("input_tensor"), positional("epsilon", 1e-5), positional("weight", None()),
            positional("bias", None()), positional("residual_input_tensor", None()), memory_config(),
            keyword("program_config", None()), compute_config(), keyword("activation", None())},
           bind_activated_norm},
          {"moreh_norm",
           "",
           {positional("input"), positional("p"), keyword("dim", None()), keyword("keepdim", false), memory_config(),
            compute_config()},
           bind_norm}};
}

}  // namespace tensim::kernels
