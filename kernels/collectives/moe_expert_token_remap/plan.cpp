// The one launch of a remap.

#include "kernels/collectives/moe_expert_token_remap/op.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

Refusal refusal(const MoeExpertTokenRemap& /*params*/, const Call& call) {
  if (call.input(MoeExpertTokenRemap::Scores).tiled()) return "the scores must be row-major";
  return table_refusal({call.input(MoeExpertTokenRemap::Mapping), call.input(MoeExpertTokenRemap::Metadata)});
}

void expand(const MoeExpertTokenRemap& params, Expansion& expansion) {
  const int64_t choices = expansion.input(MoeExpertTokenRemap::Metadata).dim(-1);
  expansion.launch(DeviceTokenRemap{{.lines = params.group.mesh.chips(), .choices = choices}});
}

Description describe(const DeviceTokenRemap& /*params*/, const DeviceOp& /*op*/) { return {"MoeExpertTokenRemap"}; }

std::string approximation(const DeviceTokenRemap& params, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return params.routing.approximation();
}

}  // namespace tensim::kernels
