// Each output is a strided read of the projection.

#include "kernels/attention/create_heads/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

// An input's columns are all its queries, keys and values in turn. In shards, they are so for each head of keys.
std::vector<Values> compute(const CreateHeads& params, const Evaluation& call) {
  const Shape& query = call.output_shape();
  const int64_t depth = query[3];
  const int heads_dim = params.decode ? 2 : 1;
  const int64_t length = query[params.decode ? 1 : 2];
  const int64_t groups = call.op.inputs[0].sharded() && !params.decode ? call.op.outputs.back().shape[1] : 1;
  std::vector<Values> results;
  const Values* user = call.optional(CreateHeads::FirstUser);
  int64_t first = user != nullptr ? index_at(*user, 0, call.input().dim(-2) - length + 1) * call.input().dim(-1) : 0;
  for (size_t output = 0; output < call.op.outputs.size(); ++output) {
    const bool apart = output > 0 && call.op.has(CreateHeads::KeysAndValues);
    const Values& from = call.input(apart ? CreateHeads::KeysAndValues : CreateHeads::Input);
    if (apart && output == 1) first = 0;
    const int64_t heads = call.op.outputs[output].shape[heads_dim] / groups;
    const int64_t width = from.dim(-1);
    const Values part = read_strided(from, {query[0], groups, heads, length, depth},
                                     {length * width, width / groups, depth, width, 1}, first);
    const bool transposed = output == 1 && (params.transpose_k || call.op.outputs[1].shape[3] != depth);
    results.push_back(params.decode ? move_dim(part, 2, 3) : transposed ? move_dim(part, 3, 4) : part);
    first += heads * depth;
  }
  return results;
}

}  // namespace tensim::kernels
