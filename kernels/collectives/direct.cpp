// All-to-all and point-to-point. A worker addresses its packets to a distant chip, and the routers pass them on.
#include "kernels/collectives/collectives.h"
#include "kernels/collectives/workers.h"

namespace tensim::kernels {
namespace {

struct Delivery {
  int hops = 0;  // 0 for the worker's own chip.
  Range pages;
  PageOf source;
  TensorPages* to = nullptr;
  PageOf destination;
};

struct Courier {
  Worker worker;
  Bytes page;
  const sim::GlobalSemaphore* started;
  const sim::GlobalSemaphore* landed;
  std::vector<Delivery> deliveries;
  int expected = 0;  // Those that come to it.
  CircularBuffer* packets = nullptr;

  void start() {
    packets = &worker.program->buffer(worker.core, "packets", 3, page * worker.pages_in_packet(page));
    worker.program->reader(worker.core, &Courier::read, *this);
    worker.program->writer(worker.core, &Courier::write, *this);
  }

  Kernel read(DataMover& core) const {
    const int64_t block = worker.pages_in_packet(page);
    for (const Delivery& delivery : deliveries) {
      for (int64_t first = delivery.pages.first; first < delivery.pages.end(); first += block) {
        co_await core.cb_reserve_back(*packets, 1);
        for (int64_t index = first; index < std::min(first + block, delivery.pages.end()); ++index)
          worker.program->input().read(core, delivery.source(index), page);
        co_await core.noc_async_read_barrier();
        core.cb_push_back(*packets, 1);
      }
    }
    co_await core.noc_semaphore_wait(worker.own(*landed), expected);
  }

  Kernel write(DataMover& core) const {
    const int64_t block = worker.pages_in_packet(page);
    co_await worker.open(core, *started, /*all=*/true);
    for (const auto& [hops, pages, source, to, destination] : deliveries) {
      for (int64_t first = pages.first; first < pages.end(); first += block) {
        const Range packet = Range{first, block}.clipped(pages.end());
        co_await core.cb_wait_front(*packets, 1);
        if (hops > 0) co_await worker.send(core, *to, destination, packet, page, hops);
        for (int64_t index = first; hops == 0 && index < packet.end(); ++index)
          to->write(core, destination(index), page);
        co_await core.noc_async_writes_flushed();
        core.cb_pop_front(*packets, 1);
      }
      if (hops > 0) co_await worker.signal(core, *landed, hops);
    }
    co_await worker.close(core);
  }
};

std::vector<Courier*> make_couriers(Workload& workload, const ChipGroup& group, Bytes page) {
  const sim::GlobalSemaphore& started = workload.fabric().semaphore("started");
  const sim::GlobalSemaphore& landed = workload.fabric().semaphore("landed");
  std::vector<Courier*> couriers;
  for (const Worker& worker : make_workers(workload, group, 1))
    couriers.push_back(&worker.program->keep(Courier{worker, page, &started, &landed}));
  return couriers;
}

}  // namespace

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

Description describe(const AllToAll& params, const OpSpec& /*op*/) { return {"AllToAll", to_string(params.group)}; }
Description describe(const PointToPoint& params, const OpSpec& /*op*/) {
  return {"PointToPoint", to_string(params.group)};
}

}  // namespace tensim::kernels
