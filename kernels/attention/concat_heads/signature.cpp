// ttnn.transformer.concatenate_heads.

#include "kernels/attention/concat_heads/op.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

Argument bind_concatenate_heads(const Arguments& given, Script& script) {
  const TensorRef heads = given.input();
  const Shape shape = joined_heads_shape(heads->spec.shape);
  require(heads->spec.dim(-1) % kTileSide == 0, "a head's size must be a multiple of 32");
  return script.run(ConcatHeads(), {heads}, like(heads, {.shape = shape, .memory = given.memory()}));
}

}  // namespace

std::vector<Signature> signatures(const ConcatHeads& /*op*/) {
  return {{"transformer.concatenate_heads",
           "transformer/concatenate_heads/concatenate_heads.hpp",
           {positional("input_tensor").of(ConcatHeads::Input), memory_config()},
           bind_concatenate_heads}};
}

Invocation invocation(const ConcatHeads& /*params*/, const Site& site) { return site.with(); }

}  // namespace tensim::kernels
