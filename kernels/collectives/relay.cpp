#include "kernels/collectives/relay.h"

namespace tensim::kernels {

Relay::Relay(const Worker& worker, std::vector<Cargo> cargo, const sim::GlobalSemaphore& started,
             const sim::GlobalSemaphore& landed)
    : worker_(worker),
      cargo_(std::move(cargo)),
      started_(&started),
      landed_(&landed),
      receives_(arrivals(worker.behind, worker.in_ring)),
      sends_(worker.in_ring           ? receives_
             : worker.next != nullptr ? receives_ + 1
                                      : 0) {}

void Relay::start(bool keeps_own, Semaphore* arrived, CoreRange waiting) {
  writes_own_ = keeps_own && worker_.way == Direction::Backward;
  arrived_ = arrived;
  waiting_ = waiting;
  Bytes packet;
  for (const Cargo& cargo : cargo_) packet = std::max(packet, cargo.part->page_size() * block(cargo));
  packets_ = &worker_.program->buffer(worker_.core, "packets", 3, packet);
  worker_.program->reader(worker_.core, &Relay::read, *this);
  worker_.program->writer(worker_.core, &Relay::write, *this);
}

// The pages that make their `hop`th hop. In a ring of an even size, the farthest chip gets half from each side.
Range Relay::portion(const Cargo& cargo, int hop) const {
  const Range share = worker_.share(cargo.part->spec().pages());
  if (!worker_.in_ring || 2 * hop != worker_.behind + 1) return share;
  return worker_.way == Direction::Forward ? share.first_half() : share.second_half();
}

int64_t Relay::pages_to_a_signal(const Cargo& cargo) const {
  constexpr int64_t kMostPackets = 160;
  return std::clamp<int64_t>(portion(cargo, 1).count / block(cargo), 1, kMostPackets) * block(cargo);
}

// The part that has made `hop` hops: it waits for each stretch of it, and reads what must go on.
Kernel Relay::read_part(DataMover& core, const Cargo& cargo, int hop) const {
  const Range coming = hop > 0 ? portion(cargo, hop) : Range();
  const Range going = hop < sends_ || (hop == 0 && writes_own_) ? portion(cargo, hop + 1) : Range();
  const int part = worker_.position - hop * sign(worker_.way);
  int64_t landed = coming.first;
  for (int64_t first = going.first; first < going.end(); first += block(cargo)) {
    const int64_t end = std::min(first + block(cargo), going.end());
    for (; landed < std::min(end, coming.end()); landed += pages_to_a_signal(cargo))
      co_await core.noc_semaphore_wait(worker_.own(*landed_), 1);
    co_await core.cb_reserve_back(*packets_, 1);
    for (int64_t page = first; page < end; ++page)
      hop == 0 ? cargo.part->read(core, page)
               : cargo.whole->read_back(core, cargo.parts(part, page), cargo.part->page_size());
    co_await core.noc_async_read_barrier();
    core.cb_push_back(*packets_, 1);
  }
  for (; landed < coming.end(); landed += pages_to_a_signal(cargo))
    co_await core.noc_semaphore_wait(worker_.own(*landed_), 1);
}

Kernel Relay::read(DataMover& core) const {
  for (int hop = 0; hop <= receives_; ++hop) {
    for (const Cargo& cargo : cargo_) co_await read_part(core, cargo, hop);
    if (hop > 0 && arrived_ != nullptr) core.noc_semaphore_set_multicast(*arrived_, waiting_);
  }
}

Kernel Relay::write_part(DataMover& core, const Cargo& cargo, int hop) const {
  const Range pages = portion(cargo, hop);
  const Bytes size = cargo.part->page_size();
  const PageOf page_of = [&](int64_t page) {
    return cargo.parts(worker_.next_position - hop * sign(worker_.way), page);
  };
  for (int64_t first = pages.first; first < pages.end(); first += block(cargo)) {
    const Range packet = Range{first, block(cargo)}.clipped(pages.end());
    co_await core.cb_wait_front(*packets_, 1);
    if (hop <= sends_) co_await worker_.send(core, *cargo.next_whole, page_of, packet, size);
    if (hop == 1 && writes_own_) {
      for (int64_t page = first; page < packet.end(); ++page)
        cargo.whole->write(core, cargo.parts(worker_.position, page), size);
      co_await core.noc_async_write_barrier();
    }
    core.cb_pop_front(*packets_, 1);
    const bool ends_stretch =
        packet.end() == pages.end() || (packet.end() - pages.first) % pages_to_a_signal(cargo) == 0;
    if (hop <= sends_ && ends_stretch) co_await worker_.signal(core, *landed_);
  }
}

Kernel Relay::write(DataMover& core) const {
  co_await worker_.open(core, *started_, /*all=*/true);
  for (int hop = 1; hop <= std::max(sends_, writes_own_ ? 1 : 0); ++hop) {
    for (const Cargo& cargo : cargo_) co_await write_part(core, cargo, hop);
  }
  co_await worker_.close(core);
}

}  // namespace tensim::kernels
