// ttnn.scatter, scatter_add and tosa_scatter.

#include <algorithm>

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/indexing/row_indices.h"
#include "kernels/indexing/scatter/op.h"

namespace tensim::kernels {
namespace {

std::optional<ReduceFunction> combination_named(const Given& reduce) {
  if (!reduce) return std::nullopt;
  if (reduce.text() == "add") return ReduceFunction::Sum;
  if (reduce.text() == "multiply") return ReduceFunction::Product;
  throw Error("reduce must be 'add' or 'multiply', not '{}'", reduce.text());
}

Argument bind_scatter(bool adds, const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const Scatter params{given["dim"].axis(input), adds ? ReduceFunction::Sum : combination_named(given["reduce"])};
  note_sub_core_grids(given, script);
  const Shape shape = scattered_shape(shapes_of(given.operands()), params.dim);
  require(given.operand(Scatter::Source)->spec.dtype == input->spec.dtype, "src must have the input's dtype");
  require(is_integer(given.operand(Scatter::Indices)->spec.dtype), "the index must hold integers");
  require(std::ranges::none_of(given.operands(),
                               [](const TensorRef& operand) { return operand && operand->spec.sharded(); }),
          "its tensors must not be sharded");
  return script.run(params, given.operands(), like(input, {.shape = shape, .memory = given.memory()}));
}

Argument bind_tosa_scatter(const Arguments& given, Script& script) {
  const TensorRef index = index_of_rows(given.operand(Scatter::Indices), given.input(), script);
  return call_with(script, "scatter", {given.input(), 1, index, given.operand(Scatter::Source)},
                   {{"memory_config", given.memory()}});
}

}  // namespace

std::vector<Signature> signatures(const Scatter& /*op*/) {
  const Parameter input = positional("input").of(Scatter::Input);
  const Parameter index = positional("index").of(Scatter::Indices);
  const Parameter source = positional("src").of(Scatter::Source);
  const Parameter cores = python_keyword("sub_core_grids");
  return {{"scatter",
           "data_movement/scatter/scatter.hpp",
           {input, positional("dim"), index, source, memory_config(), keyword("reduce", None()), cores},
           std::bind_front(bind_scatter, false)},
          {"scatter_add",
           "",
           {input, positional("dim"), index, source, memory_config(), cores},
           std::bind_front(bind_scatter, true)},
          {"tosa_scatter", "", {input, index, source, memory_config()}, bind_tosa_scatter}};
}

Invocation invocation(const Scatter& params, const Site& site) {
  if (params.combine == ReduceFunction::Max || params.combine == ReduceFunction::Min)
    throw Error("TTNN's scatter can add or multiply, and has no maximum or minimum");
  const std::string reduce = params.combine == ReduceFunction::Sum ? "add" : "multiply";
  return site.with({{"dim", params.dim}, {"reduce", only_if(params.combine.has_value(), reduce)}});
}

}  // namespace tensim::kernels
