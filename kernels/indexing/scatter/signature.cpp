// ttnn.scatter.

#include <algorithm>

#include "kernels/core/script.h"
#include "kernels/indexing/scatter/op.h"

namespace tensim::kernels {
namespace {

std::optional<ReduceFunction> combination_named(const Given& reduce) {
  if (!reduce) return std::nullopt;
  if (reduce.text() == "add") return ReduceFunction::Sum;
  if (reduce.text() == "multiply") return ReduceFunction::Product;
  throw Error("reduce must be 'add' or 'multiply', not '{}'", reduce.text());
}

Argument bind_scatter(const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const Scatter params{given["dim"].axis(input), combination_named(given["reduce"])};
  const Shape shape = scattered_shape(shapes_of(given.operands()), params.dim);
  require(given.operand(Scatter::Source)->spec.dtype == input->spec.dtype, "src must have the input's dtype");
  require(is_integer(given.operand(Scatter::Indices)->spec.dtype), "the index must hold integers");
  require(std::ranges::none_of(given.operands(),
                               [](const TensorRef& operand) { return operand && operand->spec.sharded(); }),
          "its tensors must not be sharded");
  return script.run(params, given.operands(), like(input, {.shape = shape, .memory = given.memory()}));
}

}  // namespace

std::vector<Signature> signatures(const Scatter& /*op*/) {
  return {{"scatter",
           "data_movement/scatter/scatter.hpp",
           {positional("input").of(Scatter::Input), positional("dim"), positional("index").of(Scatter::Indices),
            positional("src").of(Scatter::Source), memory_config(), keyword("reduce", None())},
           bind_scatter}};
}

Invocation invocation(const Scatter& params, const Site& site) {
  if (params.combine == ReduceFunction::Max || params.combine == ReduceFunction::Min)
    throw Error("TTNN's scatter can add or multiply, and has no maximum or minimum");
  const std::string reduce = params.combine == ReduceFunction::Sum ? "add" : "multiply";
  return site.with({{"dim", params.dim}, {"reduce", only_if(params.combine.has_value(), reduce)}});
}

}  // namespace tensim::kernels
