// ttnn.move and ttnn.reallocate. Each takes the place of its operand.

#include "kernels/core/composition.h"
#include "kernels/memory/move/op.h"

namespace tensim::kernels {
namespace {

Argument bind_move(const Arguments& given, Script& script) {
  const TensorRef tensor = given.input();
  const TensorSpec wanted = like(tensor, {.memory = given.memory()});
  if (wanted.memory == tensor->spec.memory) return script.run_all(Move(), {tensor}, {})[0];
  require(wanted.sharded() == tensor->spec.sharded(), "it neither makes shards nor undoes them");
  const TensorRef moved = script.call("to_memory_config", {tensor, wanted.memory});
  script.deallocate(tensor);
  return moved;
}

}  // namespace

std::vector<Signature> signatures(const Move& /*op*/) {
  return {
      {"move", "data_movement/move/move.hpp", {positional("input_tensor").of(Move::Input), memory_config()}, bind_move},
      {"reallocate", "", {positional("tensor").of(Move::Input), either("memory_config", None())}, bind_move}};
}

Invocation invocation(const Move& /*params*/, const Site& site) { return site.with(); }

}  // namespace tensim::kernels
