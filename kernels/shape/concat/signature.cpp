// ttnn.concat, and the functions that end in one: stack and roll.

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/shape/concat/op.h"

namespace tensim::kernels {
namespace {

Argument bind_concat(const Arguments& given, Script& script) {
  expect_unset(given, {"output_tensor"});
  require(given["groups"].positive() == 1, "only one group is modelled");
  note_sub_core_grids(given, script);
  std::vector<TensorRef> parts;
  for (const Given& item : given["tensors"].items()) parts.push_back(item.tensor());
  const Shape shape = concatenated_shape(shapes_of(parts), given["dim"].integer());
  const TensorSpec& first = parts[0]->spec;
  for (const TensorRef& part : parts) {
    require(part->spec.dtype == first.dtype && part->spec.layout == first.layout,
            "the tensors must agree in dtype, layout and every other dimension");
  }
  return script.run(Concat{given["dim"].axis(parts[0])}, parts,
                    rearranged(parts[0], shape, given.memory().value_or(MemoryConfig())));
}

Argument bind_stack(const Arguments& given, Script& script) {
  List parts;
  for (const Given& item : given["input_tensors"].items())
    parts.items.emplace_back(script.call("unsqueeze", {item.tensor(), given["dim"].integer()}));
  return script.call("concat", {parts, given["dim"].integer()});
}

TensorRef rolled(const TensorRef& x, int64_t shift, int dim, Script& script) {
  const int64_t size = x->spec.shape[dim];
  const int64_t cut = size - (shift % size + size) % size;
  if (cut == size) return x;
  const List parts = list_of({slice_along(script, x, dim, cut, size), slice_along(script, x, dim, 0, cut)});
  return script.call("concat", {parts, int64_t{dim}});
}

// Without a dimension, it rolls all the elements as one row.
Argument bind_roll(const Arguments& given, Script& script) {
  const auto numbers = [](const Given& one_or_more) {
    return one_or_more.value().as<List>() != nullptr ? one_or_more.integers() : Shape{one_or_more.integer()};
  };
  TensorRef x = given["input_tensor"].tensor();
  const TensorSpec own = x->spec;
  const Shape shifts = numbers(given["shifts"]);
  const Shape dims = given["dim"] ? numbers(given["dim"]) : Shape{1};
  require(shifts.size() == dims.size(), "it needs a shift for each dimension");
  if (own.sharded()) {
    script.approximate("shards are timed as rolled in DRAM");
    x = script.call("to_memory_config", {x, MemoryConfig()});
  }
  if (!given["dim"]) x = script.call("reshape", {x, pair_list(1, own.volume())});
  for (size_t index = 0; index < dims.size(); ++index)
    x = rolled(x, shifts[index], axis_of(x->spec.shape, dims[index]), script);
  x = script.call("reshape", {x, integer_list(own.shape)});
  return script.call("to_memory_config", {x, given.memory().value_or(own.memory)});
}

}  // namespace

std::vector<Signature> signatures(const Concat& /*op*/) {
  return {{"concat",
           "data_movement/concat/concat.hpp",
           {positional("tensors"), either("dim", int64_t{0}), memory_config(), python_keyword("output_tensor"),
            python_keyword("groups", 1), python_keyword("sub_core_grids")},
           bind_concat},
          {"stack", "", {positional("input_tensors"), positional("dim")}, bind_stack},
          {"roll",
           "",
           {positional("input_tensor"), positional("shifts"), positional("dim", None()), memory_config()},
           bind_roll}};
}

Invocation invocation(const Concat& params, const Site& site) {
  return site.with({{"tensors", List{{site.inputs.begin(), site.inputs.end()}}}, {"dim", int64_t{params.dim}}});
}

}  // namespace tensim::kernels
