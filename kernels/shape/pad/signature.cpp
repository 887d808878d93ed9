// ttnn.pad.

#include <algorithm>

#include "kernels/core/composition.h"
#include "kernels/core/rules.h"
#include "kernels/core/script.h"
#include "kernels/shape/pad/op.h"
#include "kernels/shape/result_shards.h"

namespace tensim::kernels {
namespace {

// The pairs are for the last dimensions. The older form has the result's shape and the input's place in it instead.
Shape given_padding(const Arguments& given, const Shape& input) {
  Shape padding;
  if (given["value"].value().as<List>() == nullptr) {
    for (const Given& pair : given["padding"].items()) std::ranges::copy(pair.integers(2), std::back_inserter(padding));
    return with_rank(padding, 2 * input.size(), 0);
  }
  const Shape result = given["padding"].integers(input.size());
  const Shape start = given["value"].integers(input.size());
  for (size_t dim = 0; dim < input.size(); ++dim)
    padding.insert(padding.end(), {start[dim], result[dim] - input[dim] - start[dim]});
  return padding;
}

Argument bind_pad(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const Shape padding = given_padding(given, x->spec.shape);
  note_sub_core_grids(given, script);
  const Shape shape = shape_with_padding(x->spec.shape, padding);
  const TensorSpec& own = x->spec;
  require(!own.in_l1_shards() || is_whole_tiles(own) || own.batches() == 1 || shape == own.shape,
          "the padding of tiles in shards can be filled only in a single matrix");
  MemoryConfig memory = given.memory().value_or(own.memory);
  if (memory == own.memory && memory.layout == MemoryLayout::HeightSharded &&
      like(x, {.shape = shape}).padded_width() != own.padded_width())
    memory = shards_on_same_cores(memory, like(x, {.shape = shape}));
  Pad params = Pad::of(padding, given[given["older_value"] ? "older_value" : "value"].number());
  params.single_core = !given["use_multicore"].flag() && !own.tiled() && !own.sharded();
  return script.run(params, {x}, rearranged(x, shape, memory));
}

}  // namespace

std::vector<Signature> signatures(const Pad& /*op*/) {
  return {{"pad",
           "data_movement/pad/pad.hpp",
           {positional("input_tensor").of(Pad::Input), positional("padding"), positional("value"), cpp_filler("true"),
            memory_config(), positional("older_value", None()).in_python(), python_keyword("use_multicore", true),
            python_keyword("sub_core_grids")},
           bind_pad}};
}

Invocation invocation(const Pad& params, const Site& site) {
  List pairs{.cpp_type = "ttsl::SmallVector<std::array<uint32_t, 2>>"};
  for (size_t dim = 0; dim < params.before.size(); ++dim) {
    const int64_t added = site.output().shape[dim] - site.call.input(Pad::Input).shape[dim];
    pairs.items.emplace_back(pair_list(params.before[dim], added - params.before[dim]));
  }
  return site.with({{"padding", pairs}, {"value", params.value}});
}

}  // namespace tensim::kernels
