// The NoCs' wires. Packets on different virtual channels share a wire's one flit a cycle.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/statistics/recorders.h"

namespace tensim::sim {

class Links {
 public:
  Links(int count, double interleaving) : interleaving_(interleaving), wires_(count) {}

  // Carries a packet whose head arrives at `head`, and gives the time at which its last flit can have crossed.
  Cycles carry(int link, Cycles head, Cycles duration) {
    Wire& wire = wires_[link];
    const Cycles start = std::max(wire.free_at, head);
    wire.free_at = start + duration;
    wire.busy += duration;
    if (recorder_ != nullptr) [[unlikely]]
      recorder_->link(link, start, wire.free_at);
    // Their flits interleave, so the packet ahead is made late too. Its time is settled, so this one bears both delays.
    return wire.free_at + std::min(start - head, duration) * interleaving_;
  }

  [[nodiscard]] Cycles busiest() const { return std::ranges::max(wires_, std::less<>(), &Wire::busy).busy; }

  void record(const TrafficRecorder& recorder) { recorder_ = &recorder; }

 private:
  struct Wire {
    Cycles free_at;
    Cycles busy;
  };
  double interleaving_;
  std::vector<Wire> wires_;
  const TrafficRecorder* recorder_ = nullptr;
};

}  // namespace tensim::sim
