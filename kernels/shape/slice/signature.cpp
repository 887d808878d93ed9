// ttnn.slice, and the generated code's helper for one whose start is in a tensor.

#include <algorithm>

#include "kernels/core/script.h"
#include "kernels/shape/result_shards.h"
#include "kernels/shape/slice/op.h"

namespace tensim::kernels {
namespace {

Argument bind_slice(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const Shape& whole = x->spec.shape;
  Slice params{given["slice_start"].integers(),
               given["slice_step"].items().empty() ? Shape(whole.size(), 1) : given["slice_step"].integers()};
  require(std::ranges::all_of(params.steps, [](int64_t step) { return step > 0; }),
          "it needs a start, an end and a positive step for each dimension");
  const Shape ends = given["slice_end"].integers();
  const Shape shape = sliced_shape(whole, params.begins, ends, params.steps);
  require(!is_block_float(x->spec.dtype) || params.steps == Shape(whole.size(), 1),
          "a block format cannot be sliced with a step");
  for (size_t dim = 0; dim < whole.size(); ++dim)
    params.begins[dim] = resolve_range(whole[dim], params.begins[dim], ends[dim], params.steps[dim]).first;
  std::optional<MemoryConfig> memory = given.memory();
  if (!memory && x->spec.sharded() && shape != whole) {
    // The shards are sized for the layout that is sliced.
    const bool in_tiles = x->spec.tiled() && params.follows_tiles() && params.steps == Shape(whole.size(), 1);
    const TensorSpec result = like(x, {.shape = shape, .layout = in_tiles ? Layout::Tile : Layout::RowMajor});
    memory = shards_on_same_cores(x->spec.memory, result);
  }
  return script.run(params, {x}, rearranged(x, shape, memory));
}

}  // namespace

std::vector<Signature> signatures(const Slice& /*op*/) {
  return {{"slice",
           "data_movement/slice/slice.hpp",
           {positional("input_tensor").of(Slice::Input), positional("slice_start"), positional("slice_end"),
            positional("slice_step", None()), memory_config()},
           bind_slice,
           {"ttnn.slice", "ttnn::slice<int>"}},
          {"slice_at",
           "",
           {positional("tensor").of(Slice::Input), positional("starts").of(Slice::Begins), positional("spans"),
            positional("steps"), memory_config()},
           nullptr,
           {"slice_at", "slice_at"}}};
}

Invocation invocation(const Slice& params, const Site& site) {
  const auto sizes = [](const Shape& values) { return integer_list(values, "Sizes"); };
  Shape spans = site.output().shape;
  for (size_t dim = 0; dim < spans.size(); ++dim) spans[dim] = (spans[dim] - 1) * params.steps[dim] + 1;
  if (site.call.has(Slice::Begins))
    return site.as("slice_at", {{"spans", sizes(spans)}, {"steps", sizes(params.steps)}});
  for (size_t dim = 0; dim < spans.size(); ++dim) spans[dim] += params.begins[dim];
  return site.with(
      {{"slice_start", sizes(params.begins)}, {"slice_end", sizes(spans)}, {"slice_step", sizes(params.steps)}});
}

}  // namespace tensim::kernels
