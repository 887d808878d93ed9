// The threads and NoC events of the chips that run one program together, and the order in which they are taken.
#pragma once

#include "sim/noc/noc.h"

namespace tensim::sim {

class Engine {
 public:
  Thread::ReadyList ready;
  EventQueue events;
  std::vector<Noc*> nocs;  // By chip.

  // Takes the events up to `limit`, and says when the next is due. How a run is cut into calls changes no time.
  std::optional<Cycles> run_until(Cycles limit);

 private:
  // The wheel takes in distant events once in a step.
  static constexpr Cycles kStep{512};
  static_assert(kStep <= EventQueue::kLongestStep);

  void take_events_before(Cycles end);

  std::optional<Cycles> step_end_ = kStep;  // Unset between steps.
};

// Holds a thread that has run ahead until the rest have reached its time. It can then take its turn at something that
// it shares.
struct Alarm : Event {
  Alarm(Engine& engine, Thread& thread, Cycles at) : Event{nullptr, at, -1}, engine(&engine), thread(&thread) {}

  static bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> resumed) {
    thread->suspend(resumed, nullptr);
    engine->events.schedule(*this, time);
  }
  static void await_resume() {}

  Engine* engine;
  Thread* thread;
};

}  // namespace tensim::sim
