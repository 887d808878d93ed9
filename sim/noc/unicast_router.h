// Moves unicast packets along their routes, with back-pressure.
//
// A packet takes a virtual channel on every link in one step, up to the first that is taken. There it waits, and
// holds as many links behind it as its flits fill. So an idle network costs one event a packet, and a jam spreads
// backwards as it does on the chip. Hop latency does not decide who gets a link; it is added on arrival.
#pragma once

#include <limits>

#include "sim/noc/links.h"
#include "sim/noc/request_buffers.h"

namespace tensim::sim {

class UnicastRouter {
 public:
  UnicastRouter(const NocConfig& config, const Torus& torus, Links& links, RequestBuffers& requests,
                EventQueue& events);

  // Moves the packet as far as it can go at its time. True once it has arrived.
  bool advance(Packet& packet);

 private:
  static constexpr Cycles kHeld{std::numeric_limits<double>::infinity()};

  // The virtual channels that one class of packet may use on a link. Writes keep to one, so that they stay in order.
  struct Channels {
    std::array<Cycles, 2> free_at;
    PacketList waiting;
  };

  Channels* channels_for(const Packet& packet) {
    return (packet.kind == Packet::Kind::Reply ? reply_channels_ : write_channels_).data();
  }
  bool leave_memory(Packet& packet);
  void arrive(Packet& packet);
  void block(Packet& packet, int claimed);
  void wait_for(Packet& packet, Channels& channels);
  void release(Packet& packet, int claimed, int end, Cycles earliest);
  void grant(Packet& packet, int lane, Cycles time);

  Cycles buffer_;
  Cycles handover_;
  Links& links_;
  RequestBuffers& requests_;
  EventQueue& events_;
  std::vector<Channels> write_channels_;  // By route step.
  std::vector<Channels> reply_channels_;
};

}  // namespace tensim::sim
