// A line or a ring of ChipModules, with the Ethernet sockets of neighbours bound to each other.
//
// A collective runs along one axis of a board's mesh, so that is all that one simulation holds.
#pragma once

#include "sim/fabric/fabric.h"
#include "sim/systemc/chip_module.h"

namespace tensim::sim {

class MeshModule : public sc_core::sc_module {
 public:
  // Each still needs its `pcie.socket` and `done` bound. They start together, once all have been launched.
  sc_core::sc_vector<ChipModule> chips{"chip"};

  MeshModule(const sc_core::sc_module_name& name, const Board& board, Fabric::Shape shape);

  // As ChipModule::load, for every chip.
  void load(Fabric& programs);

 private:
  Fabric::Shape shape_;
  Scheduler scheduler_;
};

}  // namespace tensim::sim
