// ttnn.split and ttnn.chunk. Most splits, and all chunks, are a slice for each part.

#include <numeric>

#include "kernels/core/composition.h"
#include "kernels/shape/result_shards.h"
#include "kernels/shape/split/op.h"

namespace tensim::kernels {
namespace {

// The last part may be smaller.
Shape equal_sizes(int64_t whole, int64_t size) {
  Shape sizes(ceil_div(whole, size), size);
  sizes.back() -= std::ssize(sizes) * size - whole;
  return sizes;
}

List sliced_parts(const TensorRef& x, int dim, const Shape& sizes, const std::optional<MemoryConfig>& memory,
                  Script& script) {
  List parts;
  int64_t first = 0;
  for (const int64_t size : sizes) {
    parts.items.emplace_back(slice_along(script, x, dim, first, first + size, memory));
    first += size;
  }
  return parts;
}

// For equal parts of the last dimension.
bool has_split_kernels(const TensorSpec& x, int64_t parts, GridSize grid) {
  const bool has_one_batch = x.batches() == x.dim(-3);
  return x.tiled() && std::min(x.dim(-1), x.dim(-2)) >= 2 * kTileSide && x.dim(-1) % (parts * kTileSide) == 0 &&
         parts <= grid.y && (parts == 2 || has_one_batch) && x.batches() <= grid.x;
}

Argument bind_split(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const int dim = axis_of(x->spec.shape, given["dim"].integer());
  const int64_t whole = x->spec.shape[dim];
  const Given size = given["split_size"];
  const Shape sizes = size.value().as<List>() != nullptr ? size.integers() : equal_sizes(whole, size.positive());
  if (std::reduce(sizes.begin(), sizes.end()) != whole || std::ranges::min(sizes) < 1)
    throw Error("the sizes must be positive, and add up to {}", whole);
  const bool is_even = std::ranges::count(sizes, sizes[0]) == std::ssize(sizes);
  TensorSpec part = like(x);
  part.shape[dim] = sizes[0];
  if (part.sharded()) part.memory = is_even ? scaled_shards(x->spec, part).value_or(MemoryConfig()) : MemoryConfig();
  if (const auto memory = given.memory(); memory && (memory->shard || memory->layout == MemoryLayout::Interleaved))
    part.memory = *memory;
  if (!is_even || dim + 1 < std::ssize(part.shape) ||
      !has_split_kernels(x->spec, std::ssize(sizes), script.board().grid))
    return sliced_parts(x, dim, sizes, part.memory, script);
  return list_of(script.run_all(Split(), {x}, std::vector(sizes.size(), part)));
}

Argument bind_chunk(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const int dim = axis_of(x->spec.shape, given["dim"].integer());
  const int64_t whole = x->spec.shape[dim];
  return sliced_parts(x, dim, equal_sizes(whole, ceil_div(whole, given["chunks"].positive())), std::nullopt, script);
}

}  // namespace

std::vector<Signature> signatures(const Split& /*op*/) {
  const Parameter input = positional("input_tensor").of(Split::Input);
  return {{"split", "", {input, positional("split_size"), positional("dim", 0), memory_config()}, bind_split},
          {"chunk", "", {input, positional("chunks"), positional("dim")}, bind_chunk}};
}

Invocation invocation(const Split& /*params*/, const Site& site) { refuse_to_generate(site); }

}  // namespace tensim::kernels
