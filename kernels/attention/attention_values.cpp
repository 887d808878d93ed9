// The values of attention, and of the ops that split and join its heads.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

// Some queries of one head, and what they attend to.
struct Queries {
  Matrix query;
  Matrix key;
  Matrix value;
  Matrix mask;  // Without words if there is none.
  int64_t first_position = 0;
  std::optional<float> sink;  // A further score, with no value behind it.
};

Matrix matrix_at(const Values& tensor, int64_t index) {
  return {tensor.words() + index * tensor.dim(-2) * tensor.dim(-1), tensor.dim(-2), tensor.dim(-1), tensor.dim(-1)};
}

void hide_far_keys(std::span<float> scores, int64_t position, const CallDetails& details) {
  const int64_t size = std::ssize(scores);
  const int64_t window = std::clamp<int64_t>(details.sliding_window.value_or(0), 0, 2 * size);
  const int64_t first = window == 0 ? 0 : position - (details.causal ? window - 1 : window / 2);
  const int64_t end = details.causal ? position + 1 : window == 0 ? size : position + window / 2 + 1;
  std::fill_n(scores.begin(), std::clamp<int64_t>(first, 0, size), -INFINITY);
  std::fill(scores.begin() + std::clamp<int64_t>(end, 0, size), scores.end(), -INFINITY);
}

// The exponentials are packed as bfloat16 between the two products. A row with every key hidden gives zeros.
void attend(const Queries& head, std::optional<double> given_scale, const Evaluation& call, float* out) {
  const int64_t keys = head.key.rows;
  const auto scale = static_cast<float>(given_scale.value_or(1 / std::sqrt(static_cast<double>(head.key.columns))));
  Values scores({head.query.rows, keys}, DataType::Float32);
  multiply(head.query, head.key.transposed(), scores.words(), keys, call.multiplier());
  std::vector<float> totals(head.query.rows);
  for (int64_t row = 0; row < head.query.rows; ++row) {
    const std::span<float> line(scores.words() + row * keys, keys);
    for (float& score : line) score *= scale;
    if (head.mask.words != nullptr) {
      const float* mask = head.mask.words + row * head.mask.row_stride;
      std::ranges::transform(line, std::span(mask, line.size()), line.begin(), std::plus());
      // With a 16-bit Dst, the scores and the mask meet in a bfloat16 buffer.
      if (!call.arithmetic.exact && !call.op.compute.fp32_dest_acc)
        std::ranges::transform(line, line.begin(), to_bfloat16<Rounding::Packer>);
    }
    hide_far_keys(line, head.first_position + row, call.details);
    const float sink = head.sink ? *head.sink * scale : -INFINITY;
    const float largest = std::max({std::ranges::max(line), sink, std::numeric_limits<float>::lowest()});
    for (float& score : line) score = std::exp(score - largest);
    if (!call.arithmetic.exact) std::ranges::transform(line, line.begin(), to_bfloat16<Rounding::Packer>);
    totals[row] = static_cast<float>(std::reduce(line.begin(), line.end(), double{std::exp(sink - largest)}));
  }
  multiply(matrix_at(scores, 0), head.value, out, head.value.columns, call.multiplier());
  for (const float total : totals) {
    for (int64_t column = 0; column < head.value.columns; ++column) *out++ /= total == 0 ? 1 : total;
  }
}

std::optional<float> sink_of(const Evaluation& call, int64_t head, int64_t heads) {
  if (!call.details.sink) return std::nullopt;
  const Values& sinks = call.input(*call.details.sink);
  return static_cast<float>(sinks.number(head * (sinks.size() / heads)));
}

// Each user's blocks, side by side as [users, heads, positions, D].
Values unpaged(const Values& blocks, const Values& table) {
  const int64_t each = table.dim(-1);
  const int64_t block_size = blocks.dim(2) * blocks.dim(3);
  Values cache({table.size() / each, blocks.dim(1), each * blocks.dim(2), blocks.dim(3)}, blocks.dtype());
  parallel_for(cache.size() / block_size, [&](int64_t piece) {
    const int64_t user = piece / each / blocks.dim(1);
    const int64_t block = index_at(table, user * each + piece % each, blocks.dim(0));
    std::copy_n(blocks.words() + (block * blocks.dim(1) + piece / each % blocks.dim(1)) * block_size, block_size,
                cache.words() + piece * block_size);
  });
  return cache;
}

}  // namespace

Values compute(const Sdpa& params, const Evaluation& call) {
  const Values query = as_floats(call.input(0));
  const Values key = as_floats(call.input(1));
  const Values value = as_floats(call.input(2));
  const Values mask = call.details.mask ? as_floats(call.input(*call.details.mask)) : Values();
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
                 .first_position = call.first_query + first,
                 .sink = sink_of(call, index % heads, heads)};
    if (mask.size() > 0) {
      const int64_t own = index / heads % mask.dim(0) * mask.dim(1) + index % heads % mask.dim(1);
      head.mask = matrix_at(mask, own).block(first, kProductBlock, 0, key.dim(2));
    }
    attend(head, params.scale, call, result.words() + (index * query.dim(2) + first) * value.dim(3));
  });
  return result;
}

// The mask is [users or 1, 1, heads or 1, positions].
Values compute(const SdpaDecode& params, const Evaluation& call) {
  const CallDetails& details = call.details;
  const auto cache = [&](size_t input) {
    return as_floats(details.page_table ? unpaged(call.input(input), call.input(*details.page_table))
                                        : call.input(input));
  };
  const Values query = as_floats(call.input(0));
  const Values key = cache(1);
  const Values value = cache(2);
  const Values mask = details.mask ? as_floats(call.input(*details.mask)) : Values();
  const int64_t heads = query.dim(2);
  if (key.dim(0) < query.dim(1) || (details.mask && mask.dim(-1) < key.dim(2))) {
    throw Error("the page table or the mask does not cover {} users and {} positions", query.dim(1), key.dim(2));
  }
  Values result(call.output_shape(), DataType::Float32);
  parallel_for(query.dim(1) * heads, [&](int64_t index) {
    const int64_t user = index / heads;
    const int64_t shared = index / (heads / key.dim(1));
    const Values* positions = details.positions ? &call.input(*details.positions) : nullptr;
    Queries head{.query = matrix_at(query, user).block(index % heads, 1, 0, query.dim(3)),
                 .key = matrix_at(key, shared),
                 .value = matrix_at(value, shared),
                 .first_position = positions != nullptr ? positions->integer(user % positions->size()) : key.dim(2) - 1,
                 .sink = sink_of(call, index % heads, heads)};
    if (mask.size() > 0) {
      const int64_t masks = mask.size() / (mask.dim(-2) * mask.dim(-1));
      head.mask = matrix_at(mask, user % masks).block(index % heads % mask.dim(-2), 1, 0, key.dim(2));
    }
    attend(head, params.scale, call, result.words() + index * value.dim(3));
  });
  return result;
}

std::vector<Values> compute(const CreateHeads& params, const Evaluation& call) {
  const Shape& query = call.output_shape();
  const int64_t depth = query[3];
  std::vector<Values> results;
  int64_t first = 0;
  for (size_t output = 0; output < call.op.outputs.size(); ++output) {
    const bool apart = output > 0 && call.inputs.size() > 1;
    const Values& from = call.input(apart ? 1 : 0);
    if (apart && output == 1) first = 0;
    const int64_t heads = call.op.outputs[output].shape[1];
    const int64_t width = from.dim(-1);
    const Values part =
        read_strided(from, {query[0], heads, query[2], depth}, {query[2] * width, depth, width, 1}, first);
    const bool transposed = output == 1 && (params.transpose_k || call.op.outputs[1].shape[3] != depth);
    results.push_back(transposed ? move_dim(part, 2, 3) : part);
    first += heads * depth;
  }
  return results;
}

Values compute(const ConcatHeads& params, const Evaluation& call) {
  return params.decode ? call.input(0) : move_dim(call.input(0), 1, 2);
}

}  // namespace tensim::kernels
