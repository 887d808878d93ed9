// Each receiver takes its sender's tensor.

#include <algorithm>

#include "kernels/collectives/point_to_point/op.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

Line exchange(const PointToPoint& params, const LineOfChips& line) {
  const Values& first = line.input()[0];
  Line results = line.call.has(PointToPoint::Output) ? line.input(PointToPoint::Output)
                                                     : Line(line.size(), filled(first.shape(), first.dtype(), 0));
  const auto along = [&](int chip) { return params.group.mesh.position(chip, params.group.axis); };
  for (size_t pair = 0; pair < params.senders.size(); ++pair) {
    if (std::ranges::count(line.chips, params.senders[pair]) > 0)
      results[along(params.receivers[pair])] = line.input()[along(params.senders[pair])];
  }
  return results;
}

}  // namespace tensim::kernels
