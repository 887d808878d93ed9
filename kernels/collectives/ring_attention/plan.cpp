// The one launch of ring attention.

#include "kernels/collectives/ring_attention/op.h"
#include "kernels/collectives/workers.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

Refusal refusal(const RingAttention& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const RingAttention& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const RingAttention& params, const DeviceOp& /*op*/) {
  return {"RingJointSDPA", to_string(params.group) + (params.attention.causal ? ", causal" : ""),
          params.attention.causal && !params.balanced ? CheckedOn::Blackhole : CheckedOn::Neither};
}

std::string approximation(const RingAttention& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
