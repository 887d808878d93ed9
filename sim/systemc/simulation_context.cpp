#include "sim/systemc/simulation_context.h"

#include <pthread.h>

#include <cstdlib>
#include <mutex>
#include <tlm>

// The SystemC library's own main refers to this. A platform that uses that main defines its own.
extern "C" [[gnu::weak]] int sc_main(int /*argc*/, char* /*argv*/[]) { return EXIT_FAILURE; }

namespace tensim::sim {
namespace {

// Not a recursive_mutex, which a forked child could not unlock.
std::mutex turn_mutex;
thread_local int turns_held = 0;

void take_turn() {
  if (turns_held++ == 0) turn_mutex.lock();
}

void give_turn() {
  if (--turns_held == 0) turn_mutex.unlock();
}

// A worker that was forked during another thread's turn would wait for it forever.
[[maybe_unused]] const int kForksTakeTurns = pthread_atfork(take_turn, give_turn, give_turn);

}  // namespace

SimulationContext::Turn::Turn() {
  take_turn();
  current_ = sc_core::sc_curr_simcontext;
  default_ = sc_core::sc_default_global_context;
  quantum_ = tlm::tlm_global_quantum::instance().get();
}

SimulationContext::Turn::~Turn() {
  sc_core::sc_curr_simcontext = current_;
  sc_core::sc_default_global_context = default_;
  tlm::tlm_global_quantum::instance().set(quantum_);
  give_turn();
}

SimulationContext::SimulationContext() { sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = &context_; }

}  // namespace tensim::sim
