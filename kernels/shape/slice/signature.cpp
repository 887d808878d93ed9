// ttnn.slice and nlp_kv_cache_load_slice, and the generated code's helper for a slice whose start is in a tensor.

#include <algorithm>

#include "kernels/attention/head_tiles.h"
#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/shape/result_shards.h"
#include "kernels/shape/slice/op.h"

namespace tensim::kernels {
namespace {

// With its bounds in tensors, it takes one of `num_devices` equal parts of whole tiles.
TensorRef slice_between_tensors(const Given& starts, const Given& ends, const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  require(x->spec.tiled() && given["slice_dim"] && given["num_devices"],
          "bounds in tensors are modelled only for tiles, with slice_dim and num_devices");
  Shape shape = x->spec.shape;
  int64_t& size = shape[axis_of(shape, given["slice_dim"].integer())];
  require(size % given["num_devices"].positive() == 0, "num_devices must divide the dimension");
  size /= given["num_devices"].positive();
  expect_shape("starts", starts.tensor()->spec.shape, {std::ssize(shape)});
  return script.run(Slice{Shape(shape.size(), 0), Shape(shape.size(), 1)}, {x, starts.tensor(), ends.tensor()},
                    rearranged(x, shape, given.memory()));
}

// TTNN's overloads have two names for each bound.
Argument bind_slice(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const Shape& whole = x->spec.shape;
  const Given starts = given[given["starts"] ? "starts" : "slice_start"];
  const Given bounds = given[given["ends"] ? "ends" : "slice_end"];
  const Given steps = given[given["steps"] ? "steps" : "slice_step"];
  note_sub_core_grids(given, script);
  if (starts.is_tensor()) return slice_between_tensors(starts, bounds, given, script);
  Slice params{starts.integers(), steps.items().empty() ? Shape(whole.size(), 1) : steps.integers()};
  require(std::ranges::all_of(params.steps, [](int64_t step) { return step > 0; }),
          "it needs a start, an end and a positive step for each dimension");
  const Shape ends = bounds.integers();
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

// Each head of each user goes to a core.
Argument bind_cache_slice(const Arguments& given, Script& script) {
  const TensorRef cache = given.input();
  const int64_t first = given["seq_len_start"].integer();
  const int64_t end = given["seq_len_end"].integer();
  expect_rank("a cache", cache->spec.shape, 4);
  require(first % kTileSide == 0 && end % kTileSide == 0 && first >= 0 && first < end && end <= cache->spec.dim(2),
          "the positions must be whole tiles of the cache");
  TensorSpec part = like(cache);
  part.shape[2] = end - first;
  const GridSize grid = script.board().grid;
  script.approximate("it is timed as a slice");
  return slice_along(script, cache, 2, first, end,
                     matrix_shards(part, some_cores(first_cores(grid.cores(), grid), {0, part.batches()})));
}

}  // namespace

std::vector<Signature> signatures(const Slice& /*op*/) {
  return {
      {"slice",
       "data_movement/slice/slice.hpp",
       {positional("input_tensor").of(Slice::Input), positional("slice_start", None()), positional("slice_end", None()),
        positional("slice_step", None()), memory_config(), python_keyword("starts"), python_keyword("ends"),
        python_keyword("steps"), python_keyword("slice_dim"), python_keyword("num_devices"),
        python_keyword("pad_value"), python_keyword("sub_core_grids")},
       bind_slice,
       {"ttnn.slice", "ttnn::slice<int>"}},
      {"experimental.nlp_kv_cache_load_slice",
       "",
       {positional("input_tensor").of(Slice::Input), keyword("seq_len_start"), keyword("seq_len_end"), memory_config()},
       bind_cache_slice},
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
