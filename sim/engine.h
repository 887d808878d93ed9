// Keeps time for the chips that run together: their threads, and the events of their NoCs.
#pragma once

#include "sim/noc/noc.h"
#include "sim/skip_ahead.h"

namespace tensim::sim {

struct Engine {
  Thread::ReadyList ready;
  EventQueue events;
  std::vector<Noc*> nocs;  // By chip.
  SkipAhead skip_ahead;

  // Until nothing is left to happen.
  void run();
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
