// The process that runs a chip's kernels and NoC, up to TLM's global quantum ahead of SystemC's time.
//
// The chips of a mesh share one, because the order of their events within a slot of the wheel decides who gets a link.
#pragma once

#include <exception>
#include <optional>
#include <systemc>

#include "sim/engine.h"

namespace tensim::sim {

// From SystemC's time until `time`, or zero if that has passed.
sc_core::sc_time delay_until(const sc_core::sc_time& time);

class Scheduler : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Scheduler);
  Scheduler(const sc_core::sc_module_name& name, const Board& board, int chips);

  // Drops the engine that it had. Throws an Error if the new one has another number of chips.
  void load(Engine& engine);
  // Called once for each chip. The last one's time is the program's cycle 0.
  void launch(const sc_core::sc_time& at);
  // Something from outside has made a thread ready.
  void wake();

  [[nodiscard]] bool launched() const { return launches_ == chips_; }
  [[nodiscard]] bool has_run() const { return has_run_; }
  [[nodiscard]] bool idle() const { return !due_; }
  // What a kernel threw. Nothing runs after it.
  [[nodiscard]] const std::exception_ptr& failure() const { return failure_; }

  // Before the first quantum, and after each.
  [[nodiscard]] const sc_core::sc_event& launched_event() const { return launched_; }
  [[nodiscard]] const sc_core::sc_event& advanced_event() const { return advanced_; }

  // Rounded to SystemC's resolution. The kernels' own clocks never are.
  [[nodiscard]] sc_core::sc_time time_of(Cycles cycle) const;
  [[nodiscard]] Cycles cycle_at(const sc_core::sc_time& time) const;

 private:
  void advance();

  double ticks_per_cycle_;
  int chips_;
  Engine* engine_ = nullptr;
  int launches_ = 0;
  sc_core::sc_time origin_;
  std::optional<Cycles> due_;
  bool has_run_ = false;
  bool advancing_ = false;
  std::exception_ptr failure_;
  sc_core::sc_event resume_;
  sc_core::sc_event launched_;
  sc_core::sc_event advanced_;
};

}  // namespace tensim::sim
