#include "kernels/collectives/courier.h"

namespace tensim::kernels {

void Courier::start() {
  packets = &worker.program->buffer(worker.core, "packets", 3, page * worker.pages_in_packet(page));
  worker.program->reader(worker.core, &Courier::read, *this);
  worker.program->writer(worker.core, &Courier::write, *this);
}

Kernel Courier::read(DataMover& core) const {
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

Kernel Courier::write(DataMover& core) const {
  const int64_t block = worker.pages_in_packet(page);
  co_await worker.open(core, *started, /*all=*/true);
  for (const auto& [hops, pages, source, to, destination] : deliveries) {
    for (int64_t first = pages.first; first < pages.end(); first += block) {
      const Range packet = Range{first, block}.clipped(pages.end());
      co_await core.cb_wait_front(*packets, 1);
      if (hops > 0) co_await worker.send(core, *to, destination, packet, page, hops);
      for (int64_t index = first; hops == 0 && index < packet.end(); ++index) to->write(core, destination(index), page);
      co_await core.noc_async_writes_flushed();
      core.cb_pop_front(*packets, 1);
    }
    if (hops > 0) co_await worker.signal(core, *landed, hops);
  }
  co_await worker.close(core);
}

std::vector<Courier*> make_couriers(Workload& workload, const ChipGroup& group, Bytes page) {
  const sim::GlobalSemaphore& started = workload.fabric().semaphore("started");
  const sim::GlobalSemaphore& landed = workload.fabric().semaphore("landed");
  std::vector<Courier*> couriers;
  for (const Worker& worker : make_workers(workload, group, 1))
    couriers.push_back(&worker.program->keep(Courier{worker, page, &started, &landed}));
  return couriers;
}

}  // namespace tensim::kernels
