// A chip as a SystemC module. A host loads a program, launches it over PCIe, and waits for `done`.
#pragma once

#include <memory>

#include "sim/chip.h"
#include "sim/systemc/ethernet_port.h"
#include "sim/systemc/pcie_endpoint.h"
#include "sim/systemc/scheduler.h"

namespace tensim::sim {

class ChipModule : public sc_core::sc_module {
 public:
  PcieEndpoint pcie;
  sc_core::sc_vector<EthernetPort> ethernet{"ethernet"};  // By channel.
  // Rises when the last kernel ends, or when one fails. Falls when the next program is loaded.
  sc_core::sc_out<bool> done{"done"};

  // The board must outlive the module.
  ChipModule(const sc_core::sc_module_name& name, const Board& board, int ethernet_channels = 0);

  // The program must live until another is loaded, or the simulation ends. Throws an Error if the last is still
  // running.
  void load(Chip& program);
  // Throws what a kernel threw, or a Deadlock if one has not ended.
  [[nodiscard]] RunStats result() const;

  [[nodiscard]] const Board& board() const { return board_; }
  [[nodiscard]] Chip* program() const { return program_; }
  [[nodiscard]] const Scheduler& scheduler() const { return scheduler_; }

 private:
  friend class MeshModule;
  SC_HAS_PROCESS(ChipModule);

  // `shared` is null for a chip with a scheduler of its own.
  ChipModule(const sc_core::sc_module_name& name, const Board& board, int ethernet_channels, Scheduler* shared);

  void check_can_take(Chip& program) const;
  void take(Chip& program);
  bool launch(const sc_core::sc_time& at);
  [[nodiscard]] std::optional<sc_core::sc_time> find_end() const;
  void drive_done();

  const Board& board_;
  std::unique_ptr<Scheduler> own_scheduler_;
  Scheduler& scheduler_;
  Chip* program_ = nullptr;
  bool launched_ = false;
  std::optional<sc_core::sc_time> end_;
  sc_core::sc_event done_changes_;
};

}  // namespace tensim::sim
