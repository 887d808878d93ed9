// The one launch of a split.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/split/op.h"

namespace tensim::kernels {

Refusal refusal(const Split& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const Split& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const Split& /*params*/, const DeviceOp& /*op*/) { return {"Split", "", CheckedOn::Blackhole}; }

std::string approximation(const Split& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
