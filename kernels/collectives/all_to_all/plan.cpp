// The one launch of an all-to-all.

#include "kernels/collectives/all_to_all/op.h"
#include "kernels/collectives/workers.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

Refusal refusal(const AllToAll& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const AllToAll& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const AllToAll& params, const DeviceOp& /*op*/) { return {"AllToAll", to_string(params.group)}; }

std::string approximation(const AllToAll& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
