// A packet on its way through a NoC, and the pool that packets come from.
#pragma once

#include <deque>

#include "sim/core/semaphore.h"
#include "sim/memory/memory_port.h"
#include "sim/noc/event_queue.h"
#include "sim/noc/torus.h"

namespace tensim::sim {

struct MulticastTree;

// What a write carries, where its receiver must know which of several has come.
class Parcel {
 public:
  virtual void arrive(Cycles time) = 0;

 protected:
  ~Parcel() = default;
};

struct Packet : Event {
  enum class Kind : uint8_t { Write, Request, AdmittedRequest, Reply, Multicast };
  Kind kind = Kind::Write;
  bool linked = false;  // A multicast that keeps its path for the sender's next one.
  int wanted = 0;       // The route step in whose buffer a waiting request needs room.

  int acquired = 0;    // Steps of the route whose channels the packet has, or has had.
  int crossed = 0;     // Steps that its head has crossed.
  int released = 0;    // Steps that its tail is known to leave.
  uint64_t lanes = 0;  // A bit for each step: which of the two virtual channels it took.

  Bytes size;
  Cycles duration;          // On a link of its own.
  Cycles tail;              // When its last flit crosses the farthest link reached.
  NocId noc = NocId::Noc0;  // These three are of a read.
  NocCoord requester;
  NocCoord source;
  Cycles requested;    // When a read reached its memory, or a write was issued.
  Cycles latency;      // Of the whole route, added on arrival.
  Cycles ack_latency;  // From arrival until the sender knows.

  MemoryPort* memory = nullptr;  // That a reply comes from, or that a write to DRAM goes to.
  Completion* done = nullptr;
  Completion* flushed = nullptr;
  Semaphore* semaphore = nullptr;  // Raised on arrival.
  Parcel* parcel = nullptr;
  int destination = 0;
  MulticastTree* tree = nullptr;
  Route route;
};

// Packets in order of arrival, linked through Event::next.
class PacketList {
 public:
  [[nodiscard]] bool empty() const { return last_ == nullptr; }
  [[nodiscard]] Packet& front() const { return *static_cast<Packet*>(last_->next); }
  void push(Packet& packet) {
    packet.next = &packet;
    if (last_ != nullptr) std::swap(packet.next, last_->next);
    last_ = &packet;
  }
  Packet& pop() {
    Packet& first = front();
    last_->next = first.next;
    if (&first == last_) last_ = nullptr;
    return first;
  }

 private:
  Packet* last_ = nullptr;
};

class PacketPool {
 public:
  Packet& take() {
    if (free_ == nullptr) return packets_.emplace_back();
    return *static_cast<Packet*>(std::exchange(free_, free_->next));
  }
  void give_back(Packet& packet) { packet.next = std::exchange(free_, &packet); }

 private:
  std::deque<Packet> packets_;
  Event* free_ = nullptr;
};

}  // namespace tensim::sim
