#include "sim/systemc_driver.h"

#include <cstdlib>
#include <exception>
#include <mutex>
#include <systemc>

// The SystemC library's own main refers to this, and is never used.
extern "C" [[gnu::weak]] int sc_main(int /*argc*/, char* /*argv*/[]) { return EXIT_FAILURE; }

namespace tensim::sim {
namespace {

// One tick of SystemC's time stands for one cycle.
class ChipModule : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(ChipModule);
  ChipModule(const sc_core::sc_module_name& name, const TimeStep& step) : sc_module(name), step_(step) {
    SC_METHOD(tick);
  }

  std::exception_ptr failure;

 private:
  void tick() {
    const uint64_t now = sc_core::sc_time_stamp().value();
    try {
      if (const std::optional<Cycles> next = step_(Cycles(now))) {
        next_trigger(sc_core::sc_time::from_value(static_cast<uint64_t>(next->count) - now));
      }
    } catch (...) {
      // SystemC would turn it into a report of its own.
      failure = std::current_exception();
    }
  }

  const TimeStep& step_;
};

class FreshContext {
 public:
  FreshContext() { sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = &context_; }
  FreshContext(const FreshContext&) = delete;
  FreshContext& operator=(const FreshContext&) = delete;

 private:
  struct Forget {
    ~Forget() { sc_core::sc_curr_simcontext = sc_core::sc_default_global_context = nullptr; }
  } forget_;  // After the context is destroyed, which still needs them.
  sc_core::sc_simcontext context_;
};

}  // namespace

void run_under_systemc(const TimeStep& step) {
  static std::mutex turn;
  const std::scoped_lock lock(turn);
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0);

  const FreshContext context;
  const ChipModule chip("chip", step);
  sc_core::sc_start();
  if (chip.failure) std::rethrow_exception(chip.failure);
}

}  // namespace tensim::sim
