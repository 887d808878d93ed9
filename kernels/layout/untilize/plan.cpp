// The one launch of an untilize.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/layout/row_blocks.h"
#include "kernels/layout/untilize/op.h"

namespace tensim::kernels {

Refusal refusal(const Untilize& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const Untilize& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const Untilize& /*params*/, const DeviceOp& op) {
  return {unpads(op) ? "UntilizeWithUnpadding" : "Untilize", "", CheckedOn::Blackhole};
}

std::string approximation(const Untilize& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
