// One worker sends every page, by the shorter way.

#include <cmath>

#include "kernels/collectives/courier.h"
#include "kernels/collectives/point_to_point/op.h"
#include "kernels/core/workload.h"

namespace tensim::kernels {

// It uses one link.
void build(const PointToPoint& params, Workload& workload) {
  ChipGroup group = params.group;
  group.links = 1;
  workload.open(group, /*same_work=*/false);
  if (params.senders.size() != 1 || params.receivers.size() != 1 ||
      std::min(params.senders[0], params.receivers[0]) < 0)
    throw Error("point_to_point has one sender and one receiver");
  const int from = group.mesh.position(params.senders[0], group.axis);
  const int to = group.mesh.position(params.receivers[0], group.axis);
  const bool goes_round = group.ring && 2 * std::abs(to - from) > group.chips();
  const int hops = goes_round ? group.chips() - std::abs(to - from) : std::abs(to - from);
  const Direction way = (to > from) != goes_round ? Direction::Forward : Direction::Backward;
  const TensorSpec& input = workload.op().inputs[0];
  for (Courier* courier : make_couriers(workload, group, input.page_size())) {
    const Worker& worker = courier->worker;
    if (worker.way == way && worker.position == from)
      courier->deliveries.push_back(
          {hops, {0, input.pages()}, same_page, &workload.programs()[to].output(), same_page});
    courier->expected = worker.way == way && worker.position == to && hops > 0 ? 1 : 0;
    courier->start();
  }
}

}  // namespace tensim::kernels
