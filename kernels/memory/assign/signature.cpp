// ttnn.copy and ttnn.assign.

#include "kernels/core/composition.h"
#include "kernels/memory/assign/op.h"
#include "kernels/memory/to_memory/op.h"

namespace tensim::kernels {
namespace {

Argument bind_copy(const Arguments& given, Script& script) { return script.run_all(Assign(), given.operands(), {})[0]; }

// With one tensor it makes a new one, even where that already lies.
Argument bind_assign(const Arguments& given, Script& script) {
  const TensorRef source = given[given["input_a"] ? "input_a" : "input_tensor"].tensor();
  if (const TensorRef target = optional_tensor(given[given["input_b"] ? "input_b" : "output_tensor"]))
    return script.call("copy", {source, target});
  if (!given.memory()) given["memory_config"].refuse("a ttnn.MemoryConfig");
  return script.run(ToMemory(), {source}, like(source, {.dtype = given["dtype"].dtype(), .memory = given.memory()}));
}

}  // namespace

std::vector<Signature> signatures(const Assign& /*op*/) {
  return {{"copy", "", {positional("input_a").of(Assign::Source), positional("input_b").of(Assign::Target)}, bind_copy},
          {"assign",
           "",
           {positional("input_tensor", None()), positional("input_b", None()), keyword("input_a", None()),
            memory_config(), keyword("dtype", None()), keyword("output_tensor", None())},
           bind_assign}};
}

Invocation invocation(const Assign& /*params*/, const Site& site) { refuse_to_generate(site); }

}  // namespace tensim::kernels
