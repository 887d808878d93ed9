#include "sim/engine.h"

#include "sim/systemc_driver.h"

namespace tensim::sim {
namespace {

// How far the chips run each time SystemC calls them.
constexpr Cycles kQuantum{512};
static_assert(kQuantum <= EventQueue::kLongestStep);

void resume_all(Thread::ReadyList& ready) {
  while (!ready.empty()) {
    Thread* const thread = ready.back();
    ready.pop_back();
    thread->resume();
  }
}

}  // namespace

void Engine::run() {
  run_under_systemc([this](Cycles now) {
    resume_all(ready);
    while (Event* event = events.take_before(now + kQuantum)) {
      if (event->chip >= 0) [[likely]] {
        nocs[event->chip]->handle(*event);
      } else {
        static_cast<Alarm*>(event)->thread->wake();
      }
      resume_all(ready);
    }
    skip_ahead.look(nocs.front()->transfers());
    return events.skip_to_next();
  });
}

}  // namespace tensim::sim
