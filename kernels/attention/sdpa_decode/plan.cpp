// What attention for decode launches.

#include "kernels/attention/attention.h"
#include "kernels/attention/sdpa_decode/op.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

Refusal refusal(const SdpaDecode& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const SdpaDecode& params, Expansion& expansion) {
  DeviceOp op(expansion.call(), params);
  const TensorSpec& keys = op.input(SdpaDecode::Key);
  approximate_window_and_sink(expansion, params.sliding_window, keys.dim(-2) * (params.paged ? keys.dim(0) : 1),
                              op.has(SdpaDecode::Sink));
  if (params.causal && !params.position)
    expansion.approximate("the position is not known, so the cache is taken as full");
  if (params.paged) expansion.approximate("the cache's blocks are taken as shared evenly between the users");
  op.drop_from(SdpaDecode::Positions);
  expansion.launch(op);
}

Description describe(const SdpaDecode& /*params*/, const DeviceOp& /*op*/) { return {"SdpaDecode"}; }

std::string approximation(const SdpaDecode& params, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return exponential_approximation(params.approximate_exp);
}

}  // namespace tensim::kernels
