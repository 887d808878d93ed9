#include "sim/systemc/scheduler.h"

#include <tlm>

#include "base/error.h"

namespace tensim::sim {

using sc_core::sc_time;
using sc_core::sc_time_stamp;

sc_time delay_until(const sc_time& time) {
  const sc_time& now = sc_time_stamp();
  return time > now ? time - now : sc_core::SC_ZERO_TIME;
}

Scheduler::Scheduler(const sc_core::sc_module_name& name, const Board& board, int chips)
    : sc_module(name),
      ticks_per_cycle_(sc_time(1, sc_core::SC_SEC).to_double() / (board.clock_mhz * 1e6)),
      chips_(chips) {
  SC_METHOD(advance);
  sensitive << resume_;
  dont_initialize();
}

void Scheduler::load(Engine& engine) {
  if (std::ssize(engine.nocs) != chips_) {
    throw Error("{} runs {} of the program's {} chips. Load a Fabric into a MeshModule of its shape", name(), chips_,
                engine.nocs.size());
  }
  resume_.cancel();
  engine_ = &engine;
  launches_ = 0;
  due_ = Cycles();
  has_run_ = false;
  failure_ = nullptr;
}

void Scheduler::launch(const sc_time& at) {
  origin_ = launches_ == 0 ? at : std::max(origin_, at);
  if (++launches_ < chips_) return;
  launched_.notify();
  wake();
}

void Scheduler::wake() {
  if (!advancing_) resume_.notify(delay_until(origin_));
}

sc_time Scheduler::time_of(Cycles cycle) const {
  // An imagined chip can be slow enough to outlast sc_time's 64 bits.
  constexpr double kLastTick = 0x1p62;
  return origin_ + sc_time::from_value(static_cast<int64_t>(std::min(cycle.count * ticks_per_cycle_ + 0.5, kLastTick)));
}

Cycles Scheduler::cycle_at(const sc_time& time) const {
  return time > origin_ ? Cycles((time - origin_).to_double() / ticks_per_cycle_) : Cycles();
}

void Scheduler::advance() {
  if (!launched() || failure_) return;
  const sc_time& now = sc_time_stamp();
  Cycles limit = cycle_at(now + tlm::tlm_global_quantum::instance().compute_local_quantum());
  // A coarse resolution can round the time of the next event down.
  if (due_ && time_of(*due_) <= now) limit = std::max(limit, *due_);

  advancing_ = true;
  try {
    due_ = engine_->run_until(limit);
  } catch (...) {
    // SystemC would turn it into a report of its own.
    failure_ = std::current_exception();
    due_.reset();
  }
  advancing_ = false;
  has_run_ = true;

  if (due_) resume_.notify(delay_until(time_of(*due_)));
  advanced_.notify();
}

}  // namespace tensim::sim
