// Each head's queries attend a block at a time.

#include "kernels/attention/attention.h"
#include "kernels/attention/sdpa/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {

Values attend_from(int64_t first_query, const Sdpa& params, const Evaluation& call) {
  const Values query = as_floats(call.input(Sdpa::Query));
  const Values key = as_floats(call.input(Sdpa::Key));
  const Values value = as_floats(call.input(Sdpa::Value));
  const Values mask = call.op.has(Sdpa::Mask) ? as_floats(call.input(Sdpa::Mask)) : Values();
  const int64_t heads = query.dim(1);
  const int64_t chunks = ceil_div(query.dim(2), kProductBlock);
  Values result(call.output_shape(), DataType::Float32);
  parallel_for(query.dim(0) * heads * chunks, [&](int64_t task) {
    const int64_t index = task / chunks;
    const int64_t first = task % chunks * kProductBlock;
    const int64_t shared = index / (heads / key.dim(1));
    Queries head{.query = matrix_at(query, index).block(first, kProductBlock, 0, query.dim(3)),
                 .key = matrix_at(key, shared),
                 .value = matrix_at(value, shared),
                 .first_position = first_query + first,
                 .sink = sink_of(call.optional(Sdpa::Sink), index % heads, heads)};
    if (mask.size() > 0) {
      const int64_t own = index / heads % mask.dim(0) * mask.dim(1) + index % heads % mask.dim(1);
      head.mask = matrix_at(mask, own).block(first, kProductBlock, 0, key.dim(2));
    }
    attend(head, {params.causal, params.sliding_window}, params.scale, call,
           result.words() + (index * query.dim(2) + first) * value.dim(3));
  });
  return result;
}

Values compute(const Sdpa& params, const Evaluation& call) { return attend_from(0, params, call); }

}  // namespace tensim::kernels
