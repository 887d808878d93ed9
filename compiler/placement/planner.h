// Chooses how each step of an Executable runs and where each tensor lies, by the time of the whole, copies included.
//
// Steps and tensors are the nodes of a search. A choice starts with a cheap bound for its time, and is simulated only
// once a best plan has it. When the best plan has no bound left in it, none other can be faster.
#pragma once

#include "compiler/cost_model.h"
#include "compiler/placement/search.h"

namespace tensim::compiler {

class Planner {
 public:
  // `choices` has, for each step, its calls. A view has none. `movable` says which tensors may leave DRAM.
  Planner(const Executable& executable, std::vector<const std::vector<kernels::Call>*> choices,
          const std::vector<bool>& movable, CostModel& costs);

  // Each launch counts as `launch_ns` more than its kernel. False if no plan is left.
  bool solve(double launch_ns);
  // Simulates every choice and copy, so that no bound plays a part.
  void simulate_all();
  // The search as it now stands, and its best picks.
  [[nodiscard]] SearchProblem problem() const;
  [[nodiscard]] const std::vector<size_t>& picks() const { return picks_; }

  [[nodiscard]] double total_ns() const { return total_ns_; }
  // To what an earlier solve gave.
  void go_back_to(const std::vector<size_t>& picks, double total_ns) {
    std::tie(picks_, total_ns_) = std::tie(picks, total_ns);
  }

  [[nodiscard]] const kernels::Call& call(size_t step) const;
  [[nodiscard]] const kernels::MemoryConfig& memory(TensorId tensor) const;

  // For the next solve.
  void forbid_choice(size_t step) { forbidden_[step][picks_[step]] = true; }
  void keep_in_dram(TensorId tensor);
  void let_leave_dram(TensorId tensor) {
    forbidden_[node_of_[tensor]].assign(memories_[node_of_[tensor]].size(), false);
  }

  // Of any call in a step's place, with the copies that it would need in the best plan.
  struct Estimate {
    double kernel_ns = 0;
    double with_moves_ns = 0;
    double least_ns = 0;  // The same by bounds alone.
    bool known = true;
  };
  Estimate estimate(size_t step, const kernels::Call& call);
  void request(size_t step, const kernels::Call& call);
  // Puts it there, after the last solve.
  void replace(size_t step, const kernels::Call& call) { replaced_[step] = call; }
  // False if the step has its own choice already.
  bool restore(size_t step) { return replaced_.erase(step) > 0; }
  void restore_all() { replaced_.clear(); }

  // The chosen one first, then those of its choices and of `more` that were simulated.
  std::vector<Alternative> alternatives(size_t step, std::span<const kernels::Call> more);

 private:
  // Device ops that run one after another.
  struct Work {
    std::vector<const kernels::DeviceOp*> ops;
    std::vector<const CostModel::Cost*> costs;
    double least_ns = 0;
  };
  // A tensor as one step reads or writes it.
  struct Link {
    size_t step = 0;
    size_t node = 0;
    std::vector<const Work*> copies;  // For each choice of the step, each memory of the tensor. Null: none is needed.
  };

  const Work* work_of(const kernels::Call& call);
  // Null if the op takes the tensor as it lies.
  const Work* copy_of(TensorId id, const kernels::MemoryConfig& lies, const kernels::MemoryConfig& own, bool is_output);
  std::vector<const Work*> works_of(size_t step, const kernels::Call& call);
  void add_links(size_t step);
  [[nodiscard]] double time_of(const Work* work, double launch_ns) const;
  void request(const Work* work);

  const Executable& executable_;
  CostModel& costs_;
  std::vector<const std::vector<kernels::Call>*> choices_;
  std::vector<std::vector<const Work*>> work_;                // For each step, each choice.
  std::vector<std::vector<bool>> forbidden_;                  // For each node, each option.
  std::vector<size_t> node_of_;                               // For each tensor. The steps' nodes come first.
  std::vector<std::vector<kernels::MemoryConfig>> memories_;  // For each node of a tensor. DRAM is the first.
  std::vector<Link> links_;
  std::unordered_map<kernels::Call, Work, kernels::OpHash> known_work_;
  double launch_ns_ = 0;
  std::vector<size_t> picks_;
  double total_ns_ = 0;
  std::unordered_map<size_t, kernels::Call> replaced_;
};

}  // namespace tensim::compiler
