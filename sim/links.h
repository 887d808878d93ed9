// The NoCs' wires. Packets on different virtual channels share a wire's one flit a cycle.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/units.h"

namespace tensim::sim {

class Links {
 public:
  explicit Links(int count) : wires_(count) {}

  // Carries a packet whose head arrives at `head`, and gives the time at which its last flit can have crossed.
  Cycles carry(int link, Cycles head, Cycles duration) {
    Wire& wire = wires_[link];
    wire.free_at = std::max(wire.free_at, head) + duration;
    wire.busy += duration;
    return wire.free_at;
  }

  [[nodiscard]] Cycles busiest() const { return std::ranges::max(wires_, std::less<>(), &Wire::busy).busy; }

 private:
  struct Wire {
    Cycles free_at;
    Cycles busy;
  };
  std::vector<Wire> wires_;
};

}  // namespace tensim::sim
