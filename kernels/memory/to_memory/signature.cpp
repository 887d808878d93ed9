// ttnn.to_memory_config, its two narrower forms, and ttnn.clone.

#include "kernels/core/script.h"
#include "kernels/memory/to_memory/op.h"

namespace tensim::kernels {
namespace {

TensorRef copied_unless_there(const Arguments& given, std::string_view memory, Script& script) {
  const TensorRef tensor = given.input();
  const TensorSpec wanted = like(tensor, {.dtype = given["dtype"].dtype(), .memory = given[memory].memory()});
  return wanted == tensor->spec ? tensor : script.run(ToMemory(), {tensor}, wanted);
}

Argument bind_to_memory(const Arguments& given, Script& script) {
  return copied_unless_there(given, "memory_config", script);
}

Argument bind_to_shards(const Arguments& given, Script& script) {
  return copied_unless_there(given, "sharded_memory_config", script);
}

Argument bind_clone(const Arguments& given, Script& script) {
  return script.run(ToMemory{.clones = true}, {given.input()},
                    like(given.input(), {.dtype = given["dtype"].dtype(), .memory = given.memory()}));
}

}  // namespace

// Generated code calls only the first.
std::vector<Signature> signatures(const ToMemory& /*op*/) {
  return {
      {"to_memory_config",
       "core/core.hpp",
       {positional("tensor").of(ToMemory::Input), positional("memory_config"), either("dtype", None())},
       bind_to_memory},
      {"sharded_to_interleaved",
       "",
       {positional("input_tensor").of(ToMemory::Input), positional("memory_config", MemoryConfig())},
       bind_to_memory},
      {"interleaved_to_sharded",
       "",
       {positional("input_tensor").of(ToMemory::Input), positional("sharded_memory_config")},
       bind_to_shards},
      {"clone", "", {positional("input").of(ToMemory::Input), keyword("dtype", None()), memory_config()}, bind_clone}};
}

Invocation invocation(const ToMemory& /*params*/, const Site& site) { return site.as("to_memory_config"); }

}  // namespace tensim::kernels
