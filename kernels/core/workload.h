// One device op on the chips that run it: most on one chip alone, and a collective on a line of them.
#pragma once

#include "kernels/core/program.h"
#include "sim/fabric/fabric.h"

namespace tensim::kernels {

class Workload {
 public:
  Workload(const DeviceOp& op, const sim::Board& board, Loops* loops = nullptr, bool audited = false)
      : op_(op), board_(board), loops_(loops), audited_(audited) {}

  // An op's `build` calls one of these two, once.
  Program& open_alone();
  // If the chips do the same work and form a ring, one is simulated for all.
  void open(const ChipGroup& group, bool same_work = true);

  [[nodiscard]] const DeviceOp& op() const { return op_; }
  [[nodiscard]] const sim::Board& board() const { return board_; }
  sim::Fabric& fabric() { return *fabric_; }
  // One for each simulated chip, in order.
  std::deque<Program>& programs() { return programs_; }
  Program& fullest();

  sim::RunStats run();
  sim::Timeline run_recorded(const sim::TimelineRequest& request);

 private:
  void open(sim::Fabric::Shape shape);

  const DeviceOp& op_;
  const sim::Board& board_;
  Loops* loops_;
  bool audited_;
  int chips_ = 0;
  std::deque<Program> programs_;
  std::optional<sim::Fabric> fabric_;  // Last, so that kernels are destroyed before their plans.
};

}  // namespace tensim::kernels
