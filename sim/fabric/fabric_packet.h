// What kernels send to other chips, and the queues that it waits in.
#pragma once

#include <deque>

#include "sim/core/data_mover.h"

namespace tensim::sim {

// The same semaphore on each chip of a line.
using GlobalSemaphore = std::vector<Semaphore*>;

// It does its writes on the far chip, and once those have landed it raises its semaphore there.
struct FabricPacket {
  static constexpr int kMostWrites = 4;
  struct Write {
    NocAddress to;
    Bytes size;
  };

  std::array<Write, kMostWrites> writes{};
  int count = 0;
  const GlobalSemaphore* raises = nullptr;
  LogicalCore raised_core;
  bool flushes = true;  // Otherwise the semaphore does not wait for the writes.
  int hops = 1;
  bool every_chip = false;  // It does the same on those that it passes.

  void add(NocAddress to, Bytes size) { writes.at(count++) = {to, size}; }
  [[nodiscard]] Bytes payload() const {
    Bytes total;
    for (int index = 0; index < count; ++index) total += writes.at(index).size;
    return total;
  }
};

// The packets that have reached a router or a mux, in order of arrival.
class Mailbox {
 public:
  struct Letter {
    FabricPacket packet;
    TokenQueue* credits = nullptr;  // Of its sender, who gets one back when it has left.
    NocCoord sender;
  };

  Mailbox(NocCoord at, Bytes header) : at_(at), header_(header) {}
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  // Over the NoC.
  void send(DataMover& sender, const FabricPacket& packet, TokenQueue* credits);
  void put(const Letter& letter, Cycles time);

  // The first letter is there once `wait` has been awaited.
  auto wait(DataMover& owner) { return owner.take_credit(arrived_, Clock::kInput); }
  Letter take();

 private:
  struct Envelope final : Parcel {
    Envelope(Mailbox& to, const Letter& letter) : to(&to), letter(letter) {}
    void arrive(Cycles time) override;
    Mailbox* to;
    Letter letter;
    bool opened = false;
  };

  NocCoord at_;
  Bytes header_;
  std::string name_ = "packets";
  TokenQueue arrived_{name_, TokenQueue::Holds::Signals, 0};
  std::deque<Envelope> under_way_;
  std::deque<Letter> letters_;
};

// A kernel's way into a mailbox, which has room for only so many of its packets.
class Connection {
 public:
  Connection(Mailbox& to, int slots, Cycles each)
      : to_(&to), each_(each), credits_(name_, TokenQueue::Holds::Signals, slots) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  Kernel send(DataMover& core, FabricPacket packet);

 private:
  Mailbox* to_;
  Cycles each_;
  std::string name_ = "fabric slots";
  TokenQueue credits_;
};

}  // namespace tensim::sim
