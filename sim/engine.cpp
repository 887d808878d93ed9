#include "sim/engine.h"

namespace tensim::sim {
namespace {

void resume_all(Thread::ReadyList& ready) {
  while (!ready.empty()) {
    Thread* const thread = ready.back();
    ready.pop_back();
    thread->resume();
  }
}

}  // namespace

void Engine::take_events_before(Cycles end) {
  while (Event* event = events.take_before(end)) {
    if (event->chip >= 0) [[likely]] {
      nocs[event->chip]->handle(*event);
    } else {
      static_cast<Alarm*>(event)->thread->wake();
    }
    resume_all(ready);
  }
}

// The wheel never moves past `limit`, so a packet that comes from outside after that still finds its own slot.
std::optional<Cycles> Engine::run_until(Cycles limit) {
  const Cycles end = limit + Cycles(EventQueue::kSlotCycles);
  resume_all(ready);
  for (;;) {
    if (step_end_) {
      take_events_before(std::min(end, *step_end_));
      if (end < *step_end_) return events.next_time();
      step_end_.reset();
    }
    const std::optional<Cycles> next = events.next_time();
    if (!next || *next > limit) return next;
    events.skip_to_next();
    step_end_ = *next + kStep;
  }
}

}  // namespace tensim::sim
