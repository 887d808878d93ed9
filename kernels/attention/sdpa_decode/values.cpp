// Each user's heads attend to that user's cache, up to its position.

#include "kernels/attention/attention.h"
#include "kernels/attention/sdpa_decode/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {

// The mask is [users or 1, 1, heads or 1, positions].
Values compute(const SdpaDecode& params, const Evaluation& call) {
  const Values* table = call.optional(SdpaDecode::PageTable);
  const Values* positions = call.optional(SdpaDecode::Positions);
  const auto cache = [&](const Values& blocks) {
    return as_floats(table != nullptr ? unpaged(blocks, *table) : blocks);
  };
  const Values query = as_floats(call.input(SdpaDecode::Query));
  const Values key = cache(call.input(SdpaDecode::Key));
  const Values value = cache(call.input(SdpaDecode::Value));
  const Values mask = call.op.has(SdpaDecode::Mask) ? as_floats(call.input(SdpaDecode::Mask)) : Values();
  const int64_t heads = query.dim(2);
  if (key.dim(0) < query.dim(1) || (mask.size() > 0 && mask.dim(-1) < key.dim(2))) {
    throw Error("the page table or the mask does not cover {} users and {} positions", query.dim(1), key.dim(2));
  }
  Values result(call.output_shape(), DataType::Float32);
  parallel_for(query.dim(1) * heads, [&](int64_t index) {
    const int64_t user = index / heads;
    const int64_t shared = index / (heads / key.dim(1));
    Queries head{.query = matrix_at(query, user).block(index % heads, 1, 0, query.dim(3)),
                 .key = matrix_at(key, shared),
                 .value = matrix_at(value, shared).block(0, value.dim(2), 0, result.dim(-1)),
                 .first_position = positions != nullptr ? positions->integer(user % positions->size()) : key.dim(2) - 1,
                 .sink = sink_of(call.optional(SdpaDecode::Sink), index % heads, heads)};
    if (mask.size() > 0) {
      const int64_t masks = mask.size() / (mask.dim(-2) * mask.dim(-1));
      head.mask = matrix_at(mask, user % masks).block(index % heads % mask.dim(-2), 1, 0, key.dim(2));
    }
    // The rest of the cache is hidden, and is often most of it.
    if (params.causal && head.first_position >= 0)
      head.key.rows = head.value.rows = std::min(head.key.rows, head.first_position + 1);
    attend(head, {params.causal, params.sliding_window}, params.scale, call, result.words() + index * result.dim(-1));
  });
  return result;
}

}  // namespace tensim::kernels
