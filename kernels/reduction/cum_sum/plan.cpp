// What a cumulative sum or product launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/reduction/cum_sum/op.h"

namespace tensim::kernels {

Refusal refusal(const CumSum& /*params*/, const Call& /*call*/) { return nullptr; }

// The kernel adds whole tiles, so the height or the width is first swapped outwards.
void expand(const CumSum& params, Expansion& expansion) {
  check_dim(expansion.input(), params.dim);
  TensorSpec current = expansion.to_layout(expansion.input(), Layout::Tile);
  const auto rank = static_cast<int>(current.shape.size());
  if (params.dim + 2 < rank) {
    expansion.deliver(expansion.launch(params, {current}, current));
    return;
  }
  const int wider = std::max(rank + 1, 4);
  const int dim = rank == 0 ? wider - 1 : params.dim + wider - rank;
  current = expansion.swap_dims(with_shape(current, with_rank(current.shape, wider)), 0, dim);
  current = expansion.launch(CumSum{0, params.product}, {current}, current);
  expansion.deliver(expansion.swap_dims(current, 0, dim));
}

Description describe(const CumSum& /*params*/, const DeviceOp& /*op*/) {
  return {"Accumulation", "cumsum", CheckedOn::Blackhole};
}

std::string approximation(const CumSum& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
