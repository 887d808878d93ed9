// Each head's queries attend a block at a time.

#include "kernels/attention/attention.h"
#include "kernels/attention/sdpa/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

Values whole_sequence(const Evaluation& call, Sdpa::OperandName name, Sdpa::OperandName joint) {
  const Values* table = name == Sdpa::Query ? nullptr : call.optional(Sdpa::PageTable);
  Values first = as_floats(table != nullptr ? unpaged(call.input(name), *table) : call.input(name));
  const Values* second = call.optional(joint);
  if (second == nullptr) return first;
  Values both({first.dim(0), first.dim(1), first.dim(2) + second->dim(2), first.dim(3)}, DataType::Float32);
  write_box(first, both, {0, 0, 0, 0});
  write_box(*second, both, {0, 0, first.dim(2), 0});
  return both;
}

}  // namespace

Values attend_from(int64_t first_query, const Sdpa& params, const Evaluation& call) {
  const Values query = whole_sequence(call, Sdpa::Query, Sdpa::JointQuery);
  const Values key = whole_sequence(call, Sdpa::Key, Sdpa::JointKey);
  const Values value = whole_sequence(call, Sdpa::Value, Sdpa::JointValue);
  const int64_t width = call.output_shape().back();
  const Values mask = call.op.has(Sdpa::Mask) ? as_floats(call.input(Sdpa::Mask)) : Values();
  const int64_t heads = query.dim(1);
  const int64_t chunks = ceil_div(query.dim(2), kProductBlock);
  Values result({query.dim(0), heads, query.dim(2), width}, DataType::Float32);
  parallel_for(query.dim(0) * heads * chunks, [&](int64_t task) {
    const int64_t index = task / chunks;
    const int64_t first = task % chunks * kProductBlock;
    const int64_t shared = index / (heads / key.dim(1));
    Queries head{.query = matrix_at(query, index).block(first, kProductBlock, 0, query.dim(3)),
                 .key = matrix_at(key, shared),
                 .value = matrix_at(value, shared).block(0, value.dim(2), 0, width),
                 .first_position = first_query + first,
                 .sink = sink_of(call.optional(Sdpa::Sink), index % heads, heads)};
    if (mask.size() > 0) {
      const int64_t own = index / heads % mask.dim(0) * mask.dim(1) + index % heads % mask.dim(1);
      head.mask = matrix_at(mask, own).block(first, kProductBlock, 0, key.dim(2));
    }
    attend(head, {params.causal, params.sliding_window}, params.scale, call,
           result.words() + (index * query.dim(2) + first) * width);
  });
  return result;
}

std::vector<Values> compute(const Sdpa& params, const Evaluation& call) {
  const Values* start = call.optional(Sdpa::Positions);
  Values all = attend_from(start != nullptr ? start->integer(0) : 0, params, call);
  if (call.op.outputs.size() == 1) return listed(std::move(all));
  const Shape strides = strides_of(all.shape());
  return {read_strided(all, call.output_shape(), strides),
          read_strided(all, call.op.outputs[1].shape, strides, call.output_shape()[2] * all.dim(3))};
}

}  // namespace tensim::kernels
