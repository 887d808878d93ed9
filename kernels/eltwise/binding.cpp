#include "kernels/eltwise/binding.h"

#include <algorithm>

namespace tensim::kernels {
namespace {

// The ops take a number of cores, which they count along the rows of the grid.
int count_cores(const Given& given, Script& script) {
  if (!given) return 0;
  const auto* ranges = given.value().as<Cores>();
  if (ranges == nullptr) given.refuse("a ttnn.CoreRangeSet");
  const GridSize grid = script.board().grid;
  int count = 0;
  int last = 0;
  for (const CoreRange& range : *ranges) {
    if (range.last.x >= grid.x || range.last.y >= grid.y)
      throw Error("sub_core_grids does not lie within {}x{}", grid.x, grid.y);
    count += range.size().cores();
    last = std::max(last, range.last.y * grid.x + range.last.x);
  }
  require(count > 0, "sub_core_grids has no cores");
  if (last >= count) script.approximate("sub_core_grids is timed as so many cores from the start of the grid");
  return count < grid.cores() ? count : 0;
}

}  // namespace

Destination destination_of(const Arguments& given, Script& script, const TensorRef& own_tensor) {
  require(!given["sub_device_id"], "sub-devices are not modelled. Give their cores as sub_core_grids");
  const Given output = given["output_tensor"];
  Destination to{given["dtype"].dtype(), given.memory(), output ? output.tensor() : own_tensor,
                 count_cores(given["sub_core_grids"], script)};
  if (to.tensor) {
    const TensorSpec& spec = to.tensor->spec;
    require(to.dtype.value_or(spec.dtype) == spec.dtype, "dtype must be the format of output_tensor");
    to.dtype = spec.dtype;
    to.memory = spec.memory;
  }
  return to;
}

TensorRef run_to(const Destination& to, Script& script, Params<CallType> params, const std::vector<TensorRef>& operands,
                 TensorSpec result) {
  if (!to.tensor) return script.run(std::move(params), operands, std::move(result));
  const TensorSpec& spec = to.tensor->spec;
  const size_t rank = std::max(spec.shape.size(), result.shape.size());
  if (with_rank(spec.shape, rank) != with_rank(result.shape, rank))
    throw Error("the result is {}, and the tensor that it is written to {}", to_string(result.shape),
                to_string(spec.shape));
  require(spec.layout == result.layout, "the tensor that is written must have the layout of the input");
  return script.run_into(std::move(params), operands, to.tensor);
}

std::vector<Parameter> with_result_keywords(std::vector<Parameter> parameters, ResultKeywords keywords) {
  parameters.push_back(memory_config());
  if (keywords >= ResultKeywords::OutputTensor) parameters.push_back(keyword("output_tensor", None()).in_python());
  if (keywords >= ResultKeywords::SubCoreGrids) parameters.push_back(keyword("sub_core_grids", None()).in_python());
  return parameters;
}

TensorRef Composer::operator()(std::string_view function, std::vector<Argument> by_place,
                               std::vector<NamedArgument> by_name) const {
  if (memory_ && std::ranges::count(by_name, "memory_config", &NamedArgument::name) == 0)
    by_name.push_back({"memory_config", *memory_});
  const Argument result = bind_call(function, std::move(by_place), std::move(by_name), *script_);
  return Given(function, result).tensor();
}

TensorRef Composer::last(const Arguments& given, std::string_view function, std::vector<Argument> by_place) const {
  return (*this)(function, std::move(by_place),
                 {{"memory_config", given.memory()}, {"output_tensor", given["output_tensor"].value()}});
}

TensorRef Composer::in_format(const TensorRef& tensor, DataType dtype) const {
  return tensor->spec.dtype == dtype ? tensor : (*this)("typecast", {tensor, dtype});
}

TensorRef Composer::filled_like(const TensorRef& tensor, double value) const {
  if (tensor->spec.tiled() && !is_integer(tensor->spec.dtype)) return (*this)("fill", {tensor, value});
  const TensorSpec spec = like(tensor, {.memory = memory_});
  return script_->constant(spec, [&] { return filled(spec.shape, spec.dtype, value); });
}

RoundingMode rounding_mode_of(const Arguments& given) {
  const Given mode = given["rounding_mode"];
  if (!mode) return RoundingMode::Exact;
  require(mode.text() == "trunc" || mode.text() == "floor", R"(rounding_mode must be None, "trunc" or "floor")");
  return mode.text() == "trunc" ? RoundingMode::Trunc : RoundingMode::Floor;
}

}  // namespace tensim::kernels
