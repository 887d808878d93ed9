#include "kernels/collectives/two_way_worker.h"

namespace tensim::kernels {

TwoWayWorker::TwoWayWorker(Workload& workload, const Worker& backward, const Worker& forward)
    : workload_(&workload), backward_(backward), forward_(forward) {
  move_to(nth_core(forward.index, workload.board().grid, CoreOrder::AlongRows));
}

Range TwoWayWorker::share(int64_t tokens) const {
  const int64_t each = ceil_div(tokens, forward_.count);
  return Range{forward_.index * each, each}.clipped(tokens);
}

TwoWayWorker::Route TwoWayWorker::route_to(int chip) {
  if (!forward_.in_ring) return {chip > position() ? &forward_ : &backward_, std::abs(chip - position())};
  const int ahead = (chip - position() + chips()) % chips();
  if (2 * ahead == chips()) went_forward_ = !went_forward_;
  const bool goes_forward = 2 * ahead == chips() ? went_forward_ : 2 * ahead < chips();
  return goes_forward ? Route{&forward_, ahead} : Route{&backward_, chips() - ahead};
}

void TwoWayWorker::connect(DataMover& mover) const {
  for (const Worker* way : {&backward_, &forward_}) {
    if (way->next != nullptr) mover.spend(program().board().ethernet.connect);
  }
}

Kernel TwoWayWorker::close(DataMover& mover) const {
  co_await mover.noc_async_write_barrier();
  connect(mover);
}

Kernel TwoWayWorker::greet(DataMover& mover, const sim::GlobalSemaphore& started) {
  for (int chip = 0; chip < chips(); ++chip) {
    if (chip != position()) co_await send(mover, chip, Bytes(), started);
  }
}

Kernel TwoWayWorker::write(DataMover& mover, int chip, int64_t page) {
  TensorPages& to = workload_->programs()[chip].output();
  if (chip == position()) {
    to.write(mover, page);
    co_await mover.noc_async_writes_flushed();
    co_return;
  }
  const auto [way, hops] = route_to(chip);
  co_await way->send(mover, to, same_page, {page, 1}, to.page_size(), hops);
}

// A packet is written on every chip that it passes, which costs no link anything.
Kernel TwoWayWorker::write_on_all(DataMover& mover, std::span<const int> chips, int64_t page) {
  std::array<int, 2> farthest{};
  std::array<int, 2> receivers{};
  for (const int chip : chips) {
    if (chip == position()) {
      co_await write(mover, chip, page);
      continue;
    }
    const auto [way, hops] = route_to(chip);
    const auto side = static_cast<size_t>(way->way);
    farthest.at(side) = std::max(farthest.at(side), hops);
    ++receivers.at(side);
  }
  for (const Worker* way : {&backward_, &forward_}) {
    const auto side = static_cast<size_t>(way->way);
    if (receivers.at(side) == 0) continue;
    const int last = *workload_->fabric().neighbour(position(), way->way, farthest.at(side));
    TensorPages& to = workload_->programs()[last].output();
    co_await way->send(mover, to, same_page, {page, 1}, to.page_size(), farthest.at(side), receivers.at(side) > 1);
  }
}

Kernel TwoWayWorker::send_to_l1(DataMover& mover, Route route, bool every_chip, LogicalCore to, Bytes size,
                                const sim::GlobalSemaphore* landed) const {
  for (bool is_last = route.hops == 0; !is_last;) {
    const Bytes piece = std::min(size, program().board().ethernet.payload);
    size = size - piece;
    is_last = size == Bytes();
    sim::FabricPacket packet{
        .raises = is_last ? landed : nullptr, .raised_core = core(), .hops = route.hops, .every_chip = every_chip};
    if (piece > Bytes()) packet.add(mover.l1_of(to), piece);
    mover.spend(program().step("packet_write") * packet.count);
    co_await route.way->connection->send(mover, packet);
    co_await mover.noc_async_writes_flushed();
  }
}

Kernel TwoWayWorker::send(DataMover& mover, int chip, Bytes size, const sim::GlobalSemaphore& landed) {
  return send_to_l1(mover, route_to(chip), false, core(), size, &landed);
}

Kernel TwoWayWorker::broadcast(DataMover& mover, LogicalCore to, Bytes size, const sim::GlobalSemaphore* landed) const {
  const bool in_ring = forward_.in_ring;
  co_await send_to_l1(mover, {&forward_, in_ring ? chips() / 2 : forward_.ahead}, true, to, size, landed);
  co_await send_to_l1(mover, {&backward_, in_ring ? (chips() - 1) / 2 : backward_.ahead}, true, to, size, landed);
}

// The opposite chip of a ring has had packets from both sides, so it hears from both.
Kernel TwoWayWorker::finish(DataMover& mover, const sim::GlobalSemaphore& landed) const {
  int expected = 0;
  for (const Worker* way : {&backward_, &forward_}) {
    const int hops = way->in_ring ? chips() / 2 : way->ahead;
    expected += hops;
    co_await send_to_l1(mover, {way, hops}, true, core(), Bytes(), &landed);
  }
  co_await close(mover);
  co_await mover.noc_semaphore_wait(own(landed), expected);
}

std::vector<TwoWayWorker*> make_two_way_workers(Workload& workload, const ChipGroup& group) {
  const std::vector<Worker> ways = make_workers(workload, group, 1);
  std::vector<TwoWayWorker*> workers;
  for (size_t index = 0; index < ways.size(); index += 2)
    workers.push_back(&ways[index].program->make<TwoWayWorker>(workload, ways[index], ways[index + 1]));
  return workers;
}

}  // namespace tensim::kernels
