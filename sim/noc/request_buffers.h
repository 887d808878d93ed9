// Read requests on their way to an endpoint.
//
// A request is one flit, so it takes no share of a link worth counting. But an endpoint holds only so many. The rest
// wait in the routers before it, and hold up requests to other endpoints that need the same links.
#pragma once

#include "sim/noc/packet.h"

namespace tensim::sim {

class RequestBuffers {
 public:
  RequestBuffers(const NocConfig& config, const Torus& torus, EventQueue& events);

  // True if the request gets to its endpoint now. Otherwise it is scheduled again once it has.
  bool admit(Packet& request) {
    Buffer& endpoint = buffers_[endpoint_of(request)];
    if (waiting_[static_cast<int>(request.noc)] == 0 && endpoint.has_room()) {
      ++endpoint.count;
      return true;
    }
    enter(request);
    return false;
  }

  // The endpoint has started on one of its requests.
  void served(const Packet& reply, Cycles time) {
    --buffers_[endpoint_of(reply)].count;
    if (waiting_[static_cast<int>(reply.noc)] > 0) drain(endpoint_of(reply), time);
  }

 private:
  // At the far end of a link. An endpoint only counts its requests.
  struct Buffer {
    PacketList requests;
    int count = 0;
    int capacity = 0;
    // Buffers whose first request needs room in this one, as a circular list held by its last.
    int last_blocked = -1;
    int next_blocked = -1;

    [[nodiscard]] bool has_room() const { return count < capacity; }
  };

  [[nodiscard]] int endpoint_of(const Packet& packet) const {
    return Torus::step(torus_.link(packet.noc, Torus::Out, packet.source));
  }
  void enter(Packet& request);
  // Moves a request that has left the buffer of step `crossed - 1` as far as it can go.
  void travel(Packet& request, Cycles time);

  void block(int buffer, int on);
  // Lets the first request of each buffer move on, for as long as that makes room for another.
  void drain(int freed, Cycles time);

  const Torus& torus_;
  EventQueue& events_;

  std::vector<Buffer> buffers_;   // By route step.
  std::array<int, 2> waiting_{};  // By NoC.
  std::vector<int> to_drain_;
};

}  // namespace tensim::sim
