#include "kernels/core/composition.h"

#include "kernels/memory/assign/op.h"

namespace tensim::kernels {

TensorRef call_with(Script& script, std::string_view function, std::vector<Argument> by_place,
                    std::vector<NamedArgument> by_name) {
  const Argument result = bind_call(function, std::move(by_place), std::move(by_name), script);
  return Given(function, result).tensor();
}

TensorRef slice_along(Script& script, const TensorRef& tensor, int dim, int64_t first, int64_t end,
                      const std::optional<MemoryConfig>& memory) {
  Shape ends = tensor->spec.shape;
  Shape begins(ends.size(), 0);
  begins.at(dim) = first;
  ends.at(dim) = end;
  return call_with(script, "slice", {tensor, integer_list(begins), integer_list(ends)}, {{"memory_config", memory}});
}

TensorRef stored_in(Script& script, const TensorRef& target, const TensorRef& result) {
  if (!target) return result;
  // A handle of its own, so that either may be deallocated without force.
  return script.view(script.run_all(Assign{.copies = false}, {target, result}, {})[0], target->spec.shape);
}

void expect_unset(const Arguments& given, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const Given argument = given[name];
    const bool is_flag = argument.value().as<bool>() != nullptr || argument.value().as<int64_t>() != nullptr;
    if (is_flag ? argument.flag() : static_cast<bool>(argument)) throw Error("{} is not modelled", name);
  }
}

void note_sub_core_grids(const Arguments& given, Script& script) {
  if (given["sub_core_grids"]) script.approximate("it is timed on the whole grid, and not on its sub_core_grids");
}

void refuse_to_generate(const Site& site) {
  throw Error("generated code has no call of {}", site.call.params.type()->name);
}

}  // namespace tensim::kernels
