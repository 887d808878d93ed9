// A launch for each pair of chips.

#include "kernels/collectives/point_to_point/op.h"
#include "kernels/collectives/workers.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/memory/to_memory/op.h"

namespace tensim::kernels {

Refusal refusal(const PointToPoint& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const PointToPoint& params, Expansion& expansion) {
  const TensorSpec& input = expansion.input();
  if (!expansion.call().has(PointToPoint::Output)) {
    expansion.approximate("clearing its result is timed as a copy");
    expansion.launch(ToMemory(), {input}, expansion.output());
  }
  for (size_t pair = 0; pair < params.senders.size(); ++pair) {
    const auto along = [&](int chip) { return params.group.mesh.position(chip, params.group.axis); };
    const int from = along(params.senders[pair]);
    const int to = along(params.receivers.at(pair));
    const int stride = params.group.mesh.stride(params.group.axis);
    // Every line takes the same time, so the first stands for them.
    expansion.launch(
        from == to ? Params<DeviceOpType>(ToMemory()) : PointToPoint{params.group, {from * stride}, {to * stride}},
        {input}, expansion.output());
  }
}

Description describe(const PointToPoint& params, const DeviceOp& /*op*/) {
  return {"PointToPoint", to_string(params.group)};
}

std::string approximation(const PointToPoint& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
