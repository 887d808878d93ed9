// Each group of each image is normalized as one row.

#include "kernels/normalization/group_norm/op.h"
#include "kernels/normalization/row_values.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values compute(const GroupNorm& params, const Evaluation& call) {
  const Values& x = call.input();
  const int64_t pixels = x.size() / (x.dim(0) * x.dim(-1));
  const int64_t channels = x.dim(-1) / params.groups;
  Values groups = own_floats(move_dim(x.reshaped({x.dim(0), pixels, params.groups, channels}), 2, 1));
  change_rows(groups, pixels * channels,
              [&](int64_t /*index*/, std::span<float> row) { normalize_row(row, true, params.epsilon); });
  Values result = move_dim(groups, 1, 2).reshaped(x.shape());
  scale_and_shift(result, call.optional(GroupNorm::Weight), call.optional(GroupNorm::Bias));
  return result;
}

}  // namespace tensim::kernels
