// An Ethernet tile, with the fabric's router that runs on it. It puts packets on its link, and does the writes of those
// that come in, or passes them over the NoC to the router on the chip's other side.
#pragma once

#include "sim/chip.h"
#include "sim/fabric/fabric_packet.h"

namespace tensim::sim {

class EthernetRouter {
 public:
  EthernetRouter(Engine& engine, Chip& chip, int chip_index, NocCoord tile, bool in_ring);

  // `onward` is null at the end of a line.
  void connect(EthernetRouter& peer, EthernetRouter* onward);

  Mailbox& outbox() { return outbox_; }
  [[nodiscard]] Cycles busy() const { return busy_; }

 private:
  Kernel send();
  Kernel receive();
  Kernel take_turn(DataMover& mover);
  void end_turn(DataMover& mover, Cycles work);
  [[nodiscard]] Cycles wire_time(Bytes size) const;

  Engine& engine_;
  const Board& board_;
  const EthernetConfig& config_;
  int chip_index_;
  Cycles extra_;
  EthernetRouter* peer_ = nullptr;
  EthernetRouter* onward_ = nullptr;
  Mailbox outbox_;
  Mailbox inbox_;
  std::string name_ = "router";
  TokenQueue peer_slots_;
  TokenQueue processor_;
  Cycles wire_free_at_;
  Cycles busy_;
  DataMover sender_;
  DataMover receiver_;
};

}  // namespace tensim::sim
