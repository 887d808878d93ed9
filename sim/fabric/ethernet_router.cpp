#include "sim/fabric/ethernet_router.h"

#include "base/error.h"

namespace tensim::sim {

EthernetRouter::EthernetRouter(const Board& board, Engine& engine, int chip_index, NocCoord tile, bool in_ring)
    : engine_(engine),
      board_(board),
      config_(board_.ethernet),
      chip_index_(chip_index),
      extra_(in_ring ? config_.ring : Cycles()),
      outbox_(tile, config_.header),
      inbox_(tile, config_.header),
      peer_slots_(name_, TokenQueue::Holds::Signals, config_.receiver_slots),
      processor_(name_, TokenQueue::Holds::Signals, config_.processors),
      sender_(board, *engine.nocs.at(chip_index), engine.ready, tile, NocId::Noc0, Cycles()),
      receiver_(board, *engine.nocs.at(chip_index), engine.ready, tile, NocId::Noc1, Cycles()) {
  sender_.thread().start(send());
  receiver_.thread().start(receive());
}

void EthernetRouter::deliver(const EthernetMessage& message) {
  if (message.packet) {
    inbox_.put({*message.packet}, message.arrival);
  } else {
    peer_slots_.post(1, message.arrival);
  }
}

Cycles EthernetRouter::wire_time(Bytes size) const {
  const Bytes framed = size + config_.frame_overhead * ceil_div(size.count, config_.frame.count);
  return framed / BytesPerCycle{config_.gb_per_s * 1000 / board_.clock_mhz};
}

Kernel EthernetRouter::take_turn(DataMover& mover) {
  if (config_.processors > 1) co_return;
  co_await Alarm(engine_, mover.thread(), mover.clock().now());
  co_await mover.take_credit(processor_);
}

// A router starts each transfer first, and does its bookkeeping while that is under way.
void EthernetRouter::end_turn(DataMover& mover, Cycles work) {
  mover.spend(work + extra_);
  if (config_.processors == 1) processor_.post(1, mover.clock().now());
}

Kernel EthernetRouter::send() {
  for (;;) {
    co_await outbox_.wait(sender_);
    const Mailbox::Letter letter = outbox_.take();
    co_await sender_.take_credit(peer_slots_);
    co_await take_turn(sender_);
    const Cycles duration = wire_time(letter.packet.payload() + config_.header);
    const Cycles start = std::max(wire_free_at_, sender_.clock().now());
    wire_free_at_ = start + duration;
    busy_ += duration;
    link_->transmit({letter.packet, wire_free_at_ + config_.latency});
    end_turn(sender_, config_.send);
    // One packet can wait behind the one on the wire.
    sender_.clock().wait_until(start, Clock::kSpace);
    if (letter.credits != nullptr) sender_.return_credit(*letter.credits, letter.sender);
  }
}

Kernel EthernetRouter::receive() {
  for (;;) {
    co_await inbox_.wait(receiver_);
    FabricPacket packet = inbox_.take().packet;
    co_await take_turn(receiver_);
    if (packet.hops > 1 && onward_ == nullptr) throw Error("a fabric packet has hops left at the end of its line");
    // Passing traffic needs no credit. That stands in for the virtual channels which keep a ring from deadlock.
    if (--packet.hops > 0) onward_->outbox_.send(receiver_, packet, nullptr);
    if (packet.hops == 0 || packet.every_chip) {
      for (int index = 0; index < packet.count; ++index)
        receiver_.noc_async_write(packet.writes.at(index).to, packet.writes.at(index).size);
      if (packet.raises != nullptr) {
        if (packet.flushes) co_await receiver_.noc_async_write_barrier();
        receiver_.noc_semaphore_inc(*packet.raises->at(chip_index_), packet.raised_core);
      }
    }
    end_turn(receiver_, config_.receive + (packet.hops > 0 ? config_.forward : Cycles()));
    co_await receiver_.noc_async_writes_flushed();
    link_->transmit({std::nullopt, receiver_.clock().now() + config_.latency});
  }
}

}  // namespace tensim::sim
