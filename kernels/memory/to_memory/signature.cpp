// ttnn.to_memory_config, its three narrower forms, and ttnn.clone.

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/memory/to_memory/op.h"

namespace tensim::kernels {
namespace {

TensorRef copied_unless_there(const Arguments& given, std::string_view memory, Script& script) {
  const TensorRef tensor = given.input();
  const TensorSpec wanted = like(
      tensor, {.dtype = given[given["dtype"] ? "dtype" : "output_dtype"].dtype(), .memory = given[memory].memory()});
  return wanted == tensor->spec ? tensor : script.run(ToMemory(), {tensor}, wanted);
}

Argument bind_to_memory(const Arguments& given, Script& script) {
  return copied_unless_there(given, "memory_config", script);
}

// The older form has a grid, a shard's shape, the sharding and the orientation in place of a memory config.
MemoryConfig given_shards(const Arguments& given, const Given& grid) {
  const Shape sides = given["output_dtype"].integers(2);
  const MemoryLayout layout = given["shard_scheme"].sharding().value_or(MemoryLayout::Interleaved);
  require(layout != MemoryLayout::Interleaved && std::min(sides[0], sides[1]) > 0,
          "it needs a sharding, and shards that hold something");
  ShardSpec shards{{}, sides[0], sides[1], given["shard_orientation"].symbol() == "COL_MAJOR"};
  const int64_t down = ceil_div(given.input()->spec.rows(), shards.height);
  const int64_t across = ceil_div(given.input()->spec.padded_width(), shards.width);
  if (const auto* cores = grid.value().as<Cores>()) {
    shards.grid = *cores;
    return {BufferType::L1, layout, shards};
  }
  const GridSize size = grid.grid().value_or(GridSize{1, 1});
  require(down * across <= size.cores(), "the grid has too few cores for these shards");
  const GridSize along = shards.column_major ? GridSize{size.y, size.x} : size;
  shards.grid = first_cores(
      static_cast<int>(down * across),
      layout == MemoryLayout::BlockSharded ? GridSize{static_cast<int>(across), static_cast<int>(down)} : along);
  for (CoreRange& range : shards.grid) {
    if (shards.column_major) range = {{range.first.y, range.first.x}, {range.last.y, range.last.x}};
  }
  return {BufferType::L1, layout, shards};
}

Argument bind_to_shards(const Arguments& given, Script& script) {
  const Given memory = given["sharded_memory_config"];
  if (memory.value().as<MemoryConfig>() != nullptr) return copied_unless_there(given, "sharded_memory_config", script);
  return script.call("to_memory_config", {given.input(), given_shards(given, memory)});
}

Argument bind_reshard(const Arguments& given, Script& script) {
  require(given.input()->spec.sharded(), "the input must be sharded");
  return stored_in(script, optional_tensor(given["output_tensor"]),
                   copied_unless_there(given, "output_memory_config", script));
}

Argument bind_clone(const Arguments& given, Script& script) {
  return script.run(ToMemory{.clones = true}, {given.input()},
                    like(given.input(), {.dtype = given["dtype"].dtype(), .memory = given.memory()}));
}

}  // namespace

// Generated code calls only the first.
std::vector<Signature> signatures(const ToMemory& /*op*/) {
  return {{"to_memory_config",
           "core/core.hpp",
           {positional("tensor").of(ToMemory::Input), positional("memory_config"), either("dtype", None())},
           bind_to_memory},
          {"sharded_to_interleaved",
           "",
           {positional("input_tensor").of(ToMemory::Input), positional("memory_config", MemoryConfig()),
            positional("output_dtype", None())},
           bind_to_memory},
          {"interleaved_to_sharded",
           "",
           {positional("input_tensor").of(ToMemory::Input), positional("sharded_memory_config"),
            positional("output_dtype", None()), positional("shard_scheme", None()),
            positional("shard_orientation", None())},
           bind_to_shards},
          {"reshard",
           "",
           {positional("input_tensor").of(ToMemory::Input), positional("output_memory_config"),
            positional("output_tensor", None())},
           bind_reshard},
          {"clone",
           "",
           {positional("input").of(ToMemory::Input), keyword("dtype", None()), memory_config(), compute_config()},
           bind_clone}};
}

Invocation invocation(const ToMemory& /*params*/, const Site& site) { return site.as("to_memory_config"); }

}  // namespace tensim::kernels
