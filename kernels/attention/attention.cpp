#include "kernels/attention/attention.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/values/parallel.h"

namespace tensim::kernels {
namespace {

void hide_far_keys(std::span<float> scores, int64_t position, KeyRange range) {
  const int64_t size = std::ssize(scores);
  const int64_t window = std::clamp<int64_t>(range.sliding_window.value_or(0), 0, 2 * size);
  const int64_t first = window == 0 ? 0 : position - (range.causal ? window - 1 : window / 2);
  const int64_t end = range.causal ? position + 1 : window == 0 ? size : position + window / 2 + 1;
  std::fill_n(scores.begin(), std::clamp<int64_t>(first, 0, size), -INFINITY);
  std::fill(scores.begin() + std::clamp<int64_t>(end, 0, size), scores.end(), -INFINITY);
}

}  // namespace

Shape attention_shape(const std::vector<ShapeRef>& operands, AttentionForm form, std::optional<ShapeRef> mask) {
  for (const ShapeRef operand : std::span(operands).first(3)) expect_rank("a query, key and value", operand, 4);
  const ShapeRef query = operands[0];
  const ShapeRef key = operands[1];
  const ShapeRef value = operands[2];
  const bool prefill = form == AttentionForm::Prefill || form == AttentionForm::PagedPrefill;
  const bool paged = form == AttentionForm::PagedPrefill || form == AttentionForm::PagedDecode;
  const int64_t users = query[prefill ? 0 : 1];
  const int64_t heads = query[prefill ? 1 : 2];
  if (!std::ranges::equal(key.first(3), value.first(3)) || key[3] != query[3] || heads % key[1] != 0 ||
      (!prefill && query[0] != 1) || (!paged && key[0] != users)) {
    throw Error("cannot attend with a query of {} to keys of {} and values of {}", to_string(query), to_string(key),
                to_string(value));
  }
  const Shape scores = {users, heads, query[2], key[2]};
  if (prefill && mask && broadcast_together(*mask, scores) != scores)
    throw Error("has a mask of {}, which does not fit its scores", to_string(*mask));
  return {query[0], query[1], query[2], value[3]};
}

Shape with_latent_width(Shape result, int64_t width) {
  if (width < 1 || width > result.back() || width % kTileSide != 0)
    throw Error("head_dim_v must be a multiple of 32, and at most {}", result.back());
  result.back() = width;
  return result;
}

TensorSpec first_columns(TensorSpec tensor, int64_t width) {
  if (tensor.dim(-1) <= width) return tensor;
  tensor.shape.back() = width;
  tensor.padded_to.clear();
  return tensor;
}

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

Matrix matrix_at(const Values& tensor, int64_t index) {
  return {tensor.words() + index * tensor.dim(-2) * tensor.dim(-1), tensor.dim(-2), tensor.dim(-1), tensor.dim(-1)};
}

std::optional<float> sink_of(const Values* sinks, int64_t head, int64_t heads) {
  if (sinks == nullptr) return std::nullopt;
  return static_cast<float>(sinks->number(head * (sinks->size() / heads)));
}

// The exponentials are packed as bfloat16 between the two products. A row with every key hidden gives zeros.
void attend(const Queries& head, KeyRange range, std::optional<double> given_scale, const Evaluation& call,
            float* out) {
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
    hide_far_keys(line, head.first_position + row, range);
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

}  // namespace tensim::kernels
