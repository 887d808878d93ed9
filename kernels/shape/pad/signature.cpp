// ttnn.pad.

#include <algorithm>

#include "kernels/core/rules.h"
#include "kernels/core/script.h"
#include "kernels/shape/pad/op.h"
#include "kernels/shape/result_shards.h"

namespace tensim::kernels {
namespace {

// The pairs are for the last dimensions.
Argument bind_pad(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  Shape padding;
  for (const Given& pair : given["padding"].items()) std::ranges::copy(pair.integers(2), std::back_inserter(padding));
  padding = with_rank(padding, 2 * x->spec.shape.size(), 0);
  const Shape shape = shape_with_padding(x->spec.shape, padding);
  const TensorSpec& own = x->spec;
  require(!own.in_l1_shards() || is_whole_tiles(own) || own.batches() == 1 || shape == own.shape,
          "the padding of tiles in shards can be filled only in a single matrix");
  MemoryConfig memory = given.memory().value_or(own.memory);
  if (memory == own.memory && memory.layout == MemoryLayout::HeightSharded &&
      like(x, {.shape = shape}).padded_width() != own.padded_width())
    memory = shards_on_same_cores(memory, like(x, {.shape = shape}));
  return script.run(Pad::of(padding, given["value"].number()), {x}, rearranged(x, shape, memory));
}

}  // namespace

std::vector<Signature> signatures(const Pad& /*op*/) {
  return {{"pad",
           "data_movement/pad/pad.hpp",
           {positional("input_tensor").of(Pad::Input), positional("padding"), positional("value"), cpp_filler("true"),
            memory_config()},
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
