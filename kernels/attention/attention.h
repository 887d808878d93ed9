// What the attention ops share on the host: their shapes, their configs and their values.
#pragma once

#include "kernels/core/script.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

// In decode the query is [1, users, heads, D]. Paged keys are [blocks, KV heads, block size, D].
enum class AttentionForm : uint8_t { Prefill, PagedPrefill, Decode, PagedDecode };

// Of a query, a key and a value. The mask is checked only for prefill.
Shape attention_shape(const std::vector<ShapeRef>& operands, AttentionForm form, std::optional<ShapeRef> mask);

// In latent attention the values are the first `width` columns of the keys, unless they are given.
Shape with_latent_width(Shape result, int64_t width);
// The tensor with no more than `width` columns.
TensorSpec first_columns(TensorSpec tensor, int64_t width);

// The keys that a query attends to, beside those that a mask hides.
struct KeyRange {
  bool causal = false;
  std::optional<int64_t> sliding_window;
};

// Some queries of one head, and what they attend to.
struct Queries {
  Matrix query;
  Matrix key;
  Matrix value;
  Matrix mask;  // Without words if there is none.
  int64_t first_position = 0;
  std::optional<float> sink;  // A further score, with no value behind it.
};

// Each user's blocks of a paged cache, side by side as [users, heads, positions, D].
Values unpaged(const Values& blocks, const Values& table);
// The matrix that the last two dimensions make, for an index into those before.
Matrix matrix_at(const Values& tensor, int64_t index);
// `sinks` may be null.
std::optional<float> sink_of(const Values* sinks, int64_t head, int64_t heads);
void attend(const Queries& head, KeyRange range, std::optional<double> given_scale, const Evaluation& call, float* out);

}  // namespace tensim::kernels
