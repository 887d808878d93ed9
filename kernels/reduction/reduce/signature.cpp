// ttnn.sum, mean, max, min, prod, var and std.

#include <algorithm>
#include <ranges>

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/reduction/reduce/parts.h"
#include "kernels/reduction/reduce/statistics.h"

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

// `scalar` multiplies the input. A corrected variance divides by one less than the count.
double result_scale(const Reduce& params, const Arguments& given, int64_t count) {
  const double scalar = given["scalar"].optional_number().value_or(1);
  const bool is_linear = is_among(params.function, {ReduceFunction::Sum, ReduceFunction::Mean});
  require(scalar == 1 || (!is_integer(given.input()->spec.dtype) && !params.dims.empty() && (is_linear || scalar >= 0)),
          "a scalar is modelled only for floats, and for an extreme it must not be negative");
  if (params.dispersion == Dispersion::None) return scalar;
  const bool corrects = given["correction"].flag();
  require(count > 1 || !corrects, "a corrected variance needs two elements or more");
  return scalar * scalar * static_cast<double>(count) / static_cast<double>(corrects ? count - 1 : count);
}

Argument bind_reduction(ReduceFunction function, Dispersion dispersion, const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const std::optional<Shape> dims = named_dims(given["dim"], input);
  const Shape shape = reduced_shape(input->spec.shape, dims, given["keepdim"].flag());
  Reduce params{.function = function, .dims = reduced_dims(input->spec.shape, dims), .dispersion = dispersion};
  params.scale = result_scale(params, given, input->spec.volume() / volume(shape));
  note_sub_core_grids(given, script);
  TensorSpec output = like(input, {.shape = shape, .layout = Layout::Tile, .memory = given.memory()});
  if (output.memory == input->spec.memory) output = with_shards_from(output, input->spec);
  if (dispersion == Dispersion::None && keeps_rows(params, input->spec, output)) output.layout = Layout::RowMajor;
  if (function == ReduceFunction::Product && params.dims.size() > 1)
    script.approximate("the product of all elements is timed as one for each dimension");
  return script.run(params, {input}, output, compute_for(Reduce::kTraits, given, script, /*fp32_dest_acc=*/true));
}

Signature reduction_signature(std::string name, ReduceFunction function, Dispersion dispersion = Dispersion::None) {
  const bool is_product = function == ReduceFunction::Product;
  std::vector parameters = {positional("input_tensor").of(Reduce::Input), either("dim", None()),
                            either("keepdim", false), memory_config(),
                            is_product ? compute_config().in_python() : compute_config()};
  if (!is_product)
    parameters.insert(parameters.end(), {python_keyword("scalar", 1.0), python_keyword("sub_core_grids")});
  if (dispersion != Dispersion::None) parameters.push_back(python_keyword("correction", true));
  return {std::move(name), is_product ? "reduction/prod/prod.hpp" : "reduction/generic/generic_reductions.hpp",
          parameters, std::bind_front(bind_reduction, function, dispersion)};
}

}  // namespace

std::vector<Signature> signatures(const Reduce& /*op*/) {
  using enum ReduceFunction;
  return with_signatures(
      {reduction_signature("sum", Sum), reduction_signature("mean", Mean), reduction_signature("max", Max),
       reduction_signature("min", Min), reduction_signature("prod", Product),
       reduction_signature("var", Mean, Dispersion::Variance), reduction_signature("std", Mean, Dispersion::Deviation)},
      statistics_signatures());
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
