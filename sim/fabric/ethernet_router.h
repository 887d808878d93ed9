// An Ethernet tile, with the fabric's router that runs on it. It puts packets on its link, and does the writes of those
// that come in, or passes them over the NoC to the router on the chip's other side.
#pragma once

#include "sim/engine.h"
#include "sim/fabric/fabric_packet.h"

namespace tensim::sim {

// What crosses a link: a packet, or else the credit for a slot that the receiver has freed.
struct EthernetMessage {
  std::optional<FabricPacket> packet;
  Cycles arrival;  // When the far router sees it.
};

class EthernetTransmitter {
 public:
  virtual void transmit(const EthernetMessage& message) = 0;

 protected:
  ~EthernetTransmitter() = default;
};

class EthernetRouter {
 public:
  EthernetRouter(const Board& board, Engine& engine, int chip_index, NocCoord tile, bool in_ring);

  // Where packets go that have further to travel.
  void forward_to(EthernetRouter& onward) { onward_ = &onward; }
  // The two directions of its link.
  void attach(EthernetTransmitter& link) { link_ = &link; }
  void deliver(const EthernetMessage& message);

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
  EthernetTransmitter* link_ = nullptr;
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
