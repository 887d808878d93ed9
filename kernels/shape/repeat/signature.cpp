// ttnn.repeat.

#include "kernels/core/script.h"
#include "kernels/shape/repeat/op.h"
#include "kernels/shape/result_shards.h"

namespace tensim::kernels {
namespace {

Argument bind_repeat(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const Shape times = with_rank(given["repeat_dims"].integers(), x->spec.shape.size());
  Shape shape = with_rank(x->spec.shape, times.size());
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    require(times[dim] > 0, "each number of repeats must be positive");
    shape[dim] *= times[dim];
  }
  std::optional<MemoryConfig> memory = given.memory();
  if (const TensorSpec result = like(x, {.shape = shape});
      !memory && result.sharded() && result.volume() > x->spec.volume()) {
    const bool whole_rows = !result.tiled() && result.memory.layout == MemoryLayout::HeightSharded;
    memory = shards_on_grid(result.memory, result, script.board().grid, whole_rows ? 1 : kTileSide);
  }
  return script.run(Repeat(), {x}, rearranged(x, shape, memory));
}

}  // namespace

std::vector<Signature> signatures(const Repeat& /*op*/) {
  return {{"repeat",
           "data_movement/repeat/repeat.hpp",
           {positional("input_tensor").of(Repeat::Input), positional("repeat_dims"), memory_config()},
           bind_repeat}};
}

Invocation invocation(const Repeat& /*params*/, const Site& site) {
  Shape times = site.output().shape;
  for (int dim = 1; dim <= std::ssize(times); ++dim) times.end()[-dim] /= site.call.input(Repeat::Input).dim(-dim);
  return site.with({{"repeat_dims", integer_list(times, "ttsl::SmallVector<uint32_t>")}});
}

}  // namespace tensim::kernels
