// ttnn.transformer.split_query_key_value_and_split_heads.

#include "kernels/attention/create_heads/op.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

Argument bind_split_heads(const Arguments& given, Script& script) {
  const CreateHeads params{.transpose_k = given["transpose_key"].flag()};
  const int64_t heads = given["num_heads"].positive();
  const int64_t kv_heads = given["num_kv_heads"] ? given["num_kv_heads"].positive() : heads;
  std::vector<TensorSpec> outputs;
  for (const Shape& shape : head_shapes(shapes_of(given.operands()), heads, kv_heads, params.transpose_k))
    outputs.push_back(like(given.input(), {.shape = shape, .memory = given.memory()}));
  require(outputs[0].dim(-1) % kTileSide == 0, "a head's size must be a multiple of 32");
  const std::vector<TensorRef> results = script.run_all(params, given.operands(), outputs);
  return List{{results.begin(), results.end()}, "", "tuple"};
}

}  // namespace

std::vector<Signature> signatures(const CreateHeads& /*op*/) {
  return {{"transformer.split_query_key_value_and_split_heads",
           "transformer/split_query_key_value_and_split_heads/split_query_key_value_and_split_heads.hpp",
           {positional("input_tensor").of(CreateHeads::Input),
            positional("kv_input_tensor", None()).of(CreateHeads::KeysAndValues), keyword("num_heads"),
            keyword("num_kv_heads", None()), keyword("transpose_key", true), memory_config()},
           bind_split_heads}};
}

Invocation invocation(const CreateHeads& params, const Site& site) {
  return site.with({{"num_heads", site.output().dim(1)},
                    {"num_kv_heads", site.call.outputs[2].dim(1)},
                    {"transpose_key", params.transpose_k}});
}

}  // namespace tensim::kernels
