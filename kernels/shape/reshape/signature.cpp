// ttnn.reshape and ttnn.view, and the functions that only add or drop dimensions of size 1.

#include <algorithm>

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/core/work_split.h"
#include "kernels/shape/reshape/op.h"
#include "kernels/shape/result_shards.h"

namespace tensim::kernels {
namespace {

constexpr const char* kReshapeHeader = "data_movement/reshape_view/reshape.hpp";

// One size may be -1, which stands for what the others leave.
Shape with_every_size(Shape sizes, const Shape& from) {
  const auto open = std::ranges::find(sizes, -1);
  if (open != sizes.end()) *open = 1;
  double product = 1;
  for (const int64_t size : sizes) {
    require(size > 0, "the sizes must be positive, but for one that is -1");
    product *= static_cast<double>(size);
  }
  require(product < 0x1p62, "the shape has too many elements");
  if (open != sizes.end()) *open = std::max<int64_t>(volume(from) / volume(sizes), 1);
  return sizes;
}

// Block shards take the most cores each way that share the result equally. Unset if the grid is no rectangle.
std::optional<MemoryConfig> reshaped_shards(MemoryConfig memory, const TensorSpec& result) {
  ShardSpec& shard = *memory.shard;
  const CoreRange box = shard.bounding_box();
  if (std::ssize(shard.cores()) != box.size().cores()) return std::nullopt;
  if (memory.layout == MemoryLayout::BlockSharded) {
    const int64_t unit = result.tiled() ? kTileSide : 1;
    std::pair sides(result.padded_width() / unit, result.rows() / unit);
    if (shard.column_major) std::swap(sides.first, sides.second);
    shard.grid = {{box.first,
                   {box.first.x + static_cast<int>(largest_divisor(sides.first, box.size().x)) - 1,
                    box.first.y + static_cast<int>(largest_divisor(sides.second, box.size().y)) - 1}}};
  }
  return shards_on_same_cores(memory, result);
}

bool is_view_of(const TensorSpec& tensor, const Shape& sizes) {
  return tensor.tiled() ? has_same_tiles(tensor.shape, sizes) : tensor.dim(-1) == with_rank(sizes, 1).back();
}

TensorRef reshape_to(TensorRef tensor, Shape sizes, const Arguments& given, Script& script) {
  expect_same_volume(tensor->spec.shape, sizes);
  if (!tensor->on_device) return script.view(tensor, std::move(sizes));
  std::optional<MemoryConfig> memory = given.memory();
  const TensorSpec& own = tensor->spec;
  if (!memory && own.sharded() && !is_view_of(own, sizes)) {
    const MemoryConfig interleaved{own.memory.buffer};
    memory = reshaped_shards(own.memory, like(tensor, {.shape = sizes})).value_or(interleaved);
    if (memory == interleaved) tensor = script.call("to_memory_config", {tensor, interleaved});
  }
  return script.run(Reshape(), {tensor}, rearranged(tensor, std::move(sizes), memory));
}

Argument bind_reshape(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const Shape sizes = with_every_size(given["shape"].integers(), x->spec.shape);
  note_sub_core_grids(given, script);
  const bool keeps_elements = volume(sizes) == x->spec.volume();
  if (!given["padded_shape"] || keeps_elements) return reshape_to(x, sizes, given, script);
  const Shape padded = given["padded_shape"].integers();
  require(sizes.size() == x->spec.shape.size() && x->spec.padded_shape() == padded &&
              like(x, {.shape = sizes}).padded_shape() == padded,
          "with another number of elements, only a view of the same padded shape is modelled");
  return script.view_of_padding(x, sizes);
}

Argument bind_view(const Arguments& given, Script& script) {
  const TensorSpec& own = given.input()->spec;
  const Shape sizes = with_every_size(given["shape"].integers(), own.shape);
  require(is_view_of(own, sizes), "a view must keep the rows and the tiles as they are; ttnn.reshape need not");
  return reshape_to(given.input(), sizes, given, script);
}

Argument bind_unsqueeze(const Arguments& given, Script& script) {
  Shape sizes = given.input()->spec.shape;
  const int64_t rank = std::ssize(sizes);
  const int64_t dim = given["dim"].integer();
  if (dim < -rank - 1 || dim > rank) throw Error("cannot add dimension {} to {}", dim, to_string(sizes));
  sizes.insert(sizes.begin() + (dim < 0 ? dim + rank + 1 : dim), 1);
  return reshape_to(given.input(), sizes, given, script);
}

Argument bind_unsqueeze_to_4d(const Arguments& given, Script& script) {
  return reshape_to(given.input(), with_rank(given.input()->spec.shape, 4), given, script);
}

Argument bind_squeeze(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const Given named = given["dim"];
  const auto is_named = [&](int dim) {
    return !named || std::ranges::any_of(named.value().as<List>() != nullptr ? named.items() : std::vector{named},
                                         [&](const Given& each) { return each.axis(x) == dim; });
  };
  Shape sizes;
  for (int dim = 0; dim < std::ssize(x->spec.shape); ++dim) {
    if (!is_named(dim) || x->spec.shape[dim] > 1) sizes.push_back(x->spec.shape[dim]);
  }
  return reshape_to(x, sizes, given, script);
}

}  // namespace

std::vector<Signature> signatures(const Reshape& /*op*/) {
  const Parameter input = positional("input_tensor").of(Reshape::Input);
  return {{"reshape",
           kReshapeHeader,
           {input, positional("shape"), positional("padded_shape", None()).in_python(), memory_config(),
            python_keyword("pad_value"), python_keyword("sub_core_grids"), python_keyword("skip_padding_fill", false)},
           bind_reshape},
          {"view", kReshapeHeader, {input, positional("shape")}, bind_view},
          {"experimental.view", kReshapeHeader, {input, positional("shape")}, bind_view},
          // The overload that only says how much of a tensor is padding.
          {"reshape_view",
           kReshapeHeader,
           {positional("input_tensor"), positional("shape"), positional("padded_shape")},
           nullptr,
           {"ttnn.reshape", "ttnn::reshape"}},
          {"unsqueeze", kReshapeHeader, {input, positional("dim")}, bind_unsqueeze},
          {"unsqueeze_to_4D", kReshapeHeader, {positional("tensor").of(Reshape::Input)}, bind_unsqueeze_to_4d},
          {"squeeze", kReshapeHeader, {input, positional("dim", None())}, bind_squeeze}};
}

Invocation invocation(const Reshape& /*params*/, const Site& site) {
  return site.with({{"shape", integer_list(site.output().shape, "ttnn::Shape")}});
}

}  // namespace tensim::kernels
