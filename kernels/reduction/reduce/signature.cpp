// ttnn.sum, mean, max, min and prod.

#include <algorithm>
#include <ranges>

#include "kernels/core/script.h"
#include "kernels/reduction/reduce/parts.h"

namespace tensim::kernels {
namespace {

// A script may give one dimension or a list, may repeat one, and may name the only element of a scalar.
std::optional<Shape> named_dims(const Given& dim, const TensorRef& input) {
  if (!dim) return std::nullopt;
  Shape dims;
  for (const Given& each : dim.value().as<List>() != nullptr ? dim.items() : std::vector{dim}) {
    const int axis = each.axis(input);
    if (!input->spec.shape.empty() && std::ranges::count(dims, axis) == 0) dims.push_back(axis);
  }
  return dims;
}

Argument bind_reduction(ReduceFunction function, const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const std::optional<Shape> dims = named_dims(given["dim"], input);
  const Shape shape = reduced_shape(input->spec.shape, dims, given["keepdim"].flag());
  const Reduce params{function, reduced_dims(input->spec.shape, dims)};
  TensorSpec output = like(input, {.shape = shape, .layout = Layout::Tile, .memory = given.memory()});
  if (output.memory == input->spec.memory) output = with_shards_from(output, input->spec);
  if (keeps_rows(params, input->spec, output)) output.layout = Layout::RowMajor;
  if (function == ReduceFunction::Product && params.dims.size() > 1)
    script.approximate("the product of all elements is timed as one for each dimension");
  return script.run(params, {input}, output, compute_for(Reduce::kTraits, given, script, /*fp32_dest_acc=*/true));
}

Signature reduction_signature(std::string name, ReduceFunction function) {
  const bool is_product = function == ReduceFunction::Product;
  return {std::move(name),
          is_product ? "reduction/prod/prod.hpp" : "reduction/generic/generic_reductions.hpp",
          {positional("input_tensor").of(Reduce::Input), either("dim", None()), either("keepdim", false),
           memory_config(), is_product ? compute_config().in_python() : compute_config()},
          std::bind_front(bind_reduction, function)};
}

}  // namespace

std::vector<Signature> signatures(const Reduce& /*op*/) {
  using enum ReduceFunction;
  return {reduction_signature("sum", Sum), reduction_signature("mean", Mean), reduction_signature("max", Max),
          reduction_signature("min", Min), reduction_signature("prod", Product)};
}

Invocation invocation(const Reduce& params, const Site& site) {
  const bool keeps_dims = site.output().shape.size() == site.call.input(Reduce::Input).shape.size();
  const Shape dims(params.dims.begin(), params.dims.end());
  if (params.function != ReduceFunction::Product)
    return site.with({{"dim", integer_list(dims, "ttsl::SmallVector<int>")}, {"keepdim", keeps_dims}});

  // ttnn.prod takes one dimension at a time.
  Argument product = site.operand(Reduce::Input);
  if (dims.empty())
    return {"reshape", {{"input_tensor", product}, {"shape", integer_list(site.output().shape, "ttnn::Shape")}}};
  for (const int64_t dim : std::views::reverse(dims))
    product = site.with({{"input_tensor", product}, {"dim", dim}, {"keepdim", keeps_dims}});
  return *product.as<Invocation>();
}

}  // namespace tensim::kernels
