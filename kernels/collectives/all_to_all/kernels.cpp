// Each part goes straight to its chip, the farthest first.

#include "kernels/collectives/all_to_all/op.h"
#include "kernels/collectives/courier.h"
#include "kernels/core/expansion.h"
#include "kernels/core/workload.h"

namespace tensim::kernels {

void build(const AllToAll& params, Workload& workload) {
  const ChipGroup& group = params.group;
  workload.open(group);
  const TensorSpec& input = workload.op().inputs[0];
  check_dim(input, params.split_dim);
  Shape shape = input.shape;
  shape.at(params.split_dim) = ceil_div(shape.at(params.split_dim), group.chips());
  const TensorSpec part = with_shape(input, shape);
  const Parts sources(part, input, params.split_dim, group.chips());
  const Parts destinations(part, workload.op().outputs[0], params.concat_dim, group.chips());
  for (Courier* courier : make_couriers(workload, group, part.page_size())) {
    const Worker& worker = courier->worker;
    const int step = sign(worker.way);
    // A ring takes the shorter way round.
    const int around = (group.chips() - (step > 0 ? 0 : 1)) / 2;
    courier->expected = group.ring ? around : worker.behind;
    for (int hops = group.ring ? around : worker.ahead; hops >= (step > 0 ? 1 : 0); --hops) {
      const int chip = *workload.fabric().neighbour(worker.position, worker.way, hops);
      courier->deliveries.push_back(
          {hops, worker.share(part.pages()),
           [sources, to = worker.position + hops * step](int64_t page) { return sources(to, page); },
           &workload.programs()[chip].output(),
           [destinations, from = chip - hops * step](int64_t page) { return destinations(from, page); }});
    }
    courier->start();
  }
}

}  // namespace tensim::kernels
