// A user's kernels launch as they are.

#include "kernels/core/costs.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/custom/custom/op.h"

namespace tensim::kernels {

void check_call(const KernelCall& call) {
  constexpr int kLargest = 1 << 20;
  if (std::min({call.count, call.width, call.depth}) < 1 || int64_t{call.count} * call.width > kLargest ||
      call.depth > kLargest || call.bytes < 0)
    throw Error("{}: a call's pages and tiles must be from 1 to {}", call.place, fmt::group_digits(kLargest));
}

Refusal refusal(const Custom& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const Custom& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const Custom& params, const DeviceOp& /*op*/) { return {"Kernel", params.name}; }

std::string approximation(const Custom& params, const DeviceOp& /*op*/, const sim::Board& board) {
  std::string text;
  for (const KernelCall& call : params.calls) {
    if (call.kind == CallKind::Sfpu) add_approximation(text, borrowed_costs(call.function, board));
  }
  return text;
}

}  // namespace tensim::kernels
