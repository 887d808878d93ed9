// Improves the ops that matter in a finished plan, each alone: its tensors stay where the plan has them.
//
// The Planner weighs a few choices of every op. An op that could still gain a share of the model's time gets all of its
// choices here, and then the neighbours of the best one's program config, for as long as that pays.
#pragma once

#include <deque>

#include "compiler/placement/planner.h"
#include "compiler/placement/search_space.h"

namespace tensim::compiler {

class Tuner {
 public:
  Tuner(const Executable& executable, const SearchSpace& space, Planner& planner, CostModel& costs)
      : executable_(executable), space_(space), planner_(planner), costs_(costs), group_of_(executable.steps.size()) {}

  // Replaces calls in the planner. `rooms` has the L1 that each step may use beside the plan's tensors.
  // False if nothing changed.
  bool run(const std::vector<Bytes>& rooms);

  [[nodiscard]] std::span<const kernels::Call> tried(size_t step) const;

 private:
  // Steps with the same call, on tensors in the same places.
  struct Group {
    std::vector<size_t> steps;
    double repeats = 0;  // Of the call, in other groups too.
    Bytes room;
    kernels::Call best;
    double best_ns = 0;
    size_t most_tries = 0;
    bool is_settled = false;
    std::vector<kernels::Call> tried;
  };

  void make_groups(const std::vector<Bytes>& rooms);
  [[nodiscard]] std::vector<kernels::Call> other_kinds(const Group& group);
  [[nodiscard]] bool fits(const Group& group, const kernels::Call& call);
  void request(Group& group, const std::vector<kernels::Call>& calls, size_t most_tries);
  // Gives what the model gains by it.
  double take_best(Group& group);

  const Executable& executable_;
  const SearchSpace& space_;
  Planner& planner_;
  CostModel& costs_;
  std::deque<Group> groups_;
  std::vector<const Group*> group_of_;
  double worthwhile_ns_ = 0;
};

}  // namespace tensim::compiler
