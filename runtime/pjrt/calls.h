// Which of the user's threads asked for each execution, so that each gets the profiles of its own calls.
#pragma once

#include "runtime/model/compiled_program.h"
#include "runtime/pjrt/plugin.h"

namespace tensim::runtime::pjrt {

class Completion;
struct Compiled;

// An execution, or a failure to compile or to start one.
struct Call {
  std::shared_ptr<Compiled> compiled;  // Null for such a failure.
  std::shared_ptr<Completion> done;
  size_t weights = 0;  // A hash of which buffers its parameters were.
  ControlPath path;    // Once it is done.

  // Waits for it to end.
  [[nodiscard]] std::optional<std::string> failure() const;

  // The rest are for one that has ended well.
  [[nodiscard]] const Settings& settings() const;
  [[nodiscard]] compiler::Executable executable() const;
  // It is simulated once for each executable and each path that its loops and branches take.
  [[nodiscard]] std::shared_ptr<Profile> profile() const;
  // The same for calls with the same executable, path and weights.
  [[nodiscard]] size_t hash() const;
};

// JAX compiles on a worker thread, and torch_xla executes on one. A worker's call waits until a user's thread claims
// it.
void set_user_thread_test(bool (*is_users_thread)());
void add_call(std::shared_ptr<Call> call);
// For the thread that reads a result, which is ready when `done` is.
void claim_call(const Completion* done);
void claim_all_calls();

// This thread's calls since it last asked, in order. Only the latest is kept, unless it has asked to keep them all.
std::vector<std::shared_ptr<Call>> take_calls(bool keep_all_from_now);

}  // namespace tensim::runtime::pjrt
