// Both NoCs and the memories behind them: turns a core's reads, writes and multicasts into packets.
#pragma once

#include "sim/noc/multicaster.h"
#include "sim/noc/unicast_router.h"

namespace tensim::sim {

// The memory that a transfer goes to or comes from.
struct NocAddress {
  static NocAddress in_l1(NocCoord core) { return {core, -1}; }
  static NocAddress in_dram(int bank) { return {{-1, -1}, bank}; }

  NocCoord core;  // For a bank, negative stands for its usual endpoint.
  int bank = -1;
};

// Who issues a transfer, when, and what is told of its progress.
struct Issue {
  NocId noc;
  NocCoord core;
  Cycles time;
  Completion* done = nullptr;
  Completion* flushed = nullptr;  // For a write: its data has left the sender's L1.
};

class Noc {
 public:
  Noc(const Board& board, EventQueue& events, int chip = 0);

  // At most one packet's worth each.
  void read(const Issue& issue, NocAddress from, Bytes size);
  void write(const Issue& issue, NocAddress to, Bytes size, Semaphore* raises = nullptr, Parcel* parcel = nullptr);
  void multicast(const Issue& issue, MulticastTree& tree, Bytes size, bool linked, Semaphore* raises = nullptr);

  MulticastTree& tree(NocId noc, NocCoord sender, NocRectangle receivers, bool include_sender) {
    return multicaster_.tree(noc, sender, receivers, include_sender);
  }

  // The time that `size` bytes take on a link of their own, header included.
  [[nodiscard]] Cycles duration(Bytes size) const {
    return flit_time_ * (((size.count + config_.flit.count - 1) >> flit_shift_) + 1);
  }

  [[nodiscard]] Cycles latency(int hops) const { return config_.interface + config_.hop * hops; }

  void handle(Event& event) {
    auto& packet = static_cast<Packet&>(event);
    if (packet.kind == Packet::Kind::Request && !requests_.admit(packet)) return;
    if (packet.kind == Packet::Kind::Request || packet.kind == Packet::Kind::AdmittedRequest) make_reply(packet);
    if (packet.kind == Packet::Kind::Multicast) {
      multicaster_.advance(packet);
    } else if (router_.advance(packet)) {
      if (transfers_kept_ != nullptr) [[unlikely]]
        keep(packet);
      pool_.give_back(packet);
    }
  }

  [[nodiscard]] const Torus& torus() const { return torus_; }
  void add_totals(RunStats& stats) const;
  void record(const TrafficRecorder& recorder);

 private:
  Packet& new_packet(Packet::Kind kind, const Issue& issue, Bytes size);
  void keep(const Packet& arrived);
  void make_reply(Packet& packet) const {
    packet.kind = Packet::Kind::Reply;
    packet.crossed = 0;
    packet.requested = packet.time;
    torus_.route(packet.noc, packet.source, packet.requester, packet.route);
    packet.latency = latency(packet.route.hops());
  }
  [[nodiscard]] NocCoord endpoint(NocId noc, NocAddress address) const {
    return address.core.x >= 0 ? address.core : dram_.banks[address.bank].endpoint[static_cast<int>(noc)];
  }

  const NocConfig& config_;
  const DramConfig& dram_;
  Cycles flit_time_;
  int flit_shift_;
  int16_t chip_;
  EventQueue& events_;
  Torus torus_;
  Links links_;
  PacketPool pool_;
  RequestBuffers requests_;
  UnicastRouter router_;
  Multicaster multicaster_;
  std::vector<MemoryPort> banks_;
  std::array<std::vector<MemoryPort>, 2> l1s_;  // By NoC, then node.
  int64_t transfers_ = 0;
  std::vector<Transfer>* transfers_kept_ = nullptr;
};

}  // namespace tensim::sim
