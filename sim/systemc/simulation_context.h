// A SystemC kernel for one simulation, so that a process can run any number of them.
#pragma once

#include <systemc>

namespace tensim::sim {

// Modules that are made while it lives belong to it, and must be destroyed first. SystemC's current context and TLM's
// quantum are global: threads take turns, and both are put back afterwards, so it may be made within another platform.
class SimulationContext {
 public:
  SimulationContext();

 private:
  class Turn {
   public:
    Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    sc_core::sc_simcontext* current_;
    sc_core::sc_simcontext* default_;
    sc_core::sc_time quantum_;
  };

  Turn turn_;  // It ends after the context, whose destructor still needs to be current.
  sc_core::sc_simcontext context_;
};

}  // namespace tensim::sim
