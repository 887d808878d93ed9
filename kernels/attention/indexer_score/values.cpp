// Each query's heads are multiplied with the keys up to its own.

#include <algorithm>
#include <cmath>

#include "kernels/attention/indexer_score/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const IndexerScore& params, const Evaluation& call) {
  const Values& query = call.input(IndexerScore::Query);
  const Values& key = call.input(IndexerScore::Key);
  const Values& gates = call.input(IndexerScore::Gates);
  const int64_t heads = query.dim(1);
  const int64_t length = query.dim(2);
  const int64_t depth = query.dim(3);
  Values scores = filled(call.output_shape(), DataType::Float32, -INFINITY);
  for_each_row(scores, key.dim(2), [&](int64_t row) {
    const int64_t visible = std::min(params.first_query + row + 1, key.dim(2));
    std::vector<float> products(heads * visible);
    multiply({query.words() + row * depth, heads, depth, length * depth},
             Matrix{key.words(), visible, depth, depth}.transposed(), products.data(), visible, call.multiplier());
    float* const out = scores.words() + row * key.dim(2);
    std::fill_n(out, visible, 0.0F);
    for (int64_t head = 0; head < heads; ++head) {
      const float gate = gates.words()[gates.dim(1) == 1 ? row * heads + head : head * length + row];
      for (int64_t column = 0; column < visible; ++column)
        out[column] += gate * std::max(products[head * visible + column], 0.0F);
    }
  });
  return scores;
}

}  // namespace tensim::kernels
