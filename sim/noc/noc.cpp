#include "sim/noc/noc.h"

#include <bit>

namespace tensim::sim {

Noc::Noc(const Board& board, EventQueue& events, int chip)
    : config_(board.noc),
      dram_(board.dram),
      flit_time_(board.noc.flit / board.noc.link_rate),
      flit_shift_(std::countr_zero(static_cast<uint64_t>(board.noc.flit.count))),
      chip_(static_cast<int16_t>(chip)),
      events_(events),
      torus_(board.noc_size),
      links_(torus_.links(), board.noc.interleaving),
      requests_(board.noc, torus_, events),
      router_(board.noc, torus_, links_, requests_, events),
      multicaster_(board, torus_, links_, events, pool_),
      banks_(board.dram.banks.size(), MemoryPort::dram_bank(board)) {
  l1s_.fill(std::vector(torus_.nodes(), MemoryPort::l1(board)));
}

Packet& Noc::new_packet(Packet::Kind kind, const Issue& issue, Bytes size) {
  ++transfers_;
  Packet& packet = pool_.take();
  packet.chip = chip_;
  packet.kind = kind;
  packet.acquired = packet.crossed = packet.released = 0;
  packet.lanes = 0;
  packet.size = size;
  packet.requested = issue.time;
  packet.duration = duration(size);
  packet.tail = packet.ack_latency = Cycles();
  packet.done = issue.done;
  packet.flushed = issue.flushed;
  packet.semaphore = nullptr;
  packet.parcel = nullptr;
  if (issue.done != nullptr) ++issue.done->pending;
  if (issue.flushed != nullptr) ++issue.flushed->pending;
  return packet;
}

void Noc::read(const Issue& issue, NocAddress from, Bytes size) {
  const bool from_dram = from.bank >= 0;
  Packet& packet = new_packet(Packet::Kind::Request, issue, size);
  packet.noc = issue.noc;
  packet.requester = issue.core;
  packet.source = endpoint(issue.noc, from);
  packet.memory = from_dram ? &banks_[from.bank] : &l1s_[static_cast<int>(issue.noc)][torus_.node(packet.source)];
  events_.schedule(packet, issue.time + latency(torus_.hops(issue.noc, issue.core, packet.source)) +
                               (from_dram ? dram_.read_latency : config_.l1_read_latency));
}

// The acknowledgement is one flit, so it takes its latency and no share of any link.
void Noc::write(const Issue& issue, NocAddress to, Bytes size, Semaphore* raises, Parcel* parcel) {
  const NocCoord target = endpoint(issue.noc, to);
  const bool to_dram = to.bank >= 0;
  Packet& packet = new_packet(Packet::Kind::Write, issue, size);
  torus_.route(issue.noc, issue.core, target, packet.route);
  // An increment reads its word and answers, so it takes a turn at L1 as a small read does.
  const bool increments = raises != nullptr && size <= config_.flit;
  packet.memory = to_dram      ? &banks_[to.bank]
                  : increments ? &l1s_[static_cast<int>(issue.noc)][torus_.node(target)]
                               : nullptr;
  packet.semaphore = raises;
  packet.parcel = parcel;
  packet.destination = torus_.node(target);
  packet.latency = latency(packet.route.hops()) + (to_dram ? dram_.write_latency : config_.l1_write_latency);
  packet.ack_latency = latency(torus_.hops(issue.noc, target, issue.core));
  events_.schedule(packet, issue.time);
}

void Noc::multicast(const Issue& issue, MulticastTree& tree, Bytes size, bool linked, Semaphore* raises) {
  Packet& packet = new_packet(Packet::Kind::Multicast, issue, size);
  packet.tree = &tree;
  packet.linked = linked;
  packet.semaphore = raises;
  events_.schedule(packet, issue.time);
}

void Noc::record(const TrafficRecorder& recorder) {
  Timeline& timeline = *recorder.timeline;
  timeline.links.resize(torus_.links());
  timeline.bank_reads.resize(banks_.size());
  timeline.bank_writes.resize(banks_.size());
  links_.record(recorder);
  for (int bank = 0; bank < std::ssize(banks_); ++bank) banks_[bank].record(recorder, bank);
  if (!recorder.transfers) return;
  transfers_kept_ = &timeline.transfers;
  multicaster_.keep_transfers(timeline.transfers);
}

void Noc::keep(const Packet& arrived) {
  const TransferKind kind = arrived.kind == Packet::Kind::Write ? TransferKind::Write : TransferKind::Read;
  Transfer& transfer = transfers_kept_->emplace_back(Transfer{kind, arrived.size, arrived.requested, arrived.time});
  for (int step = 0; step < arrived.route.length; ++step)
    transfer.links.push_back(Torus::link_of(arrived.route.steps[step]));
}

void Noc::add_totals(RunStats& stats) const {
  stats.transfers = transfers_;
  stats.busiest_link = links_.busiest();
  for (const MemoryPort& bank : banks_) {
    stats.dram_read += bank.bytes_read();
    stats.dram_written += bank.bytes_written();
    stats.busiest_bank = std::max(stats.busiest_bank, bank.busy());
  }
}

}  // namespace tensim::sim
