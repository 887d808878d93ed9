// What a Profile leaves out, worked out again from it. Each runs in a process of its own, so that the caller can go on,
// and can drop it at any time.
#pragma once

#include "base/workers.h"
#include "runtime/profile/profile.h"
#include "sim/statistics/timeline.h"

namespace tensim::runtime {

template <typename Result>
class Pending {
 public:
  explicit Pending(const std::function<Result()>& task);

  [[nodiscard]] bool done() const { return job_.done(); }
  Result wait();  // Throws an Error if the task did.

 private:
  Job job_;
};

// The request's steps are chosen here.
Pending<sim::Timeline> record_op(const Profile& profile, const Simulation& simulation, sim::TimelineRequest request);

// These need the profile's graph.
Pending<compiler::Decisions> explain_again(const Profile& profile);
Pending<Profile> run_again(const Profile& profile, const std::vector<compiler::Override>& overrides);

// With `pin` in place of the placement that they gave its op before.
std::vector<compiler::Override> with_pin(std::vector<compiler::Override> overrides, const compiler::Override& pin);

}  // namespace tensim::runtime
