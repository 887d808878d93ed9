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

  [[nodiscard]] const kernels::Call& call(size_t step) const { return (*choices_[step])[picks_[step]]; }
  [[nodiscard]] const kernels::MemoryConfig& memory(TensorId tensor) const;

  // For the next solve.
  void forbid_choice(size_t step) { forbidden_[step][picks_[step]] = true; }
  void keep_in_dram(TensorId tensor);

  // The chosen one first, then the others that were simulated.
  [[nodiscard]] std::vector<Alternative> alternatives(size_t step) const;

 private:
  // Device ops that run one after another.
  struct Work {
    std::vector<const kernels::DeviceOp*> ops;
    std::vector<const CostModel::Cost*> costs;
  };
  // A tensor as one step reads or writes it.
  struct Link {
    size_t step = 0;
    size_t node = 0;
    std::vector<const Work*> copies;  // For each choice of the step, each memory of the tensor. Null: none is needed.
  };

  const Work* work_of(const kernels::Call& call);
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
  std::vector<std::vector<size_t>> links_of_;
  std::unordered_map<kernels::Call, Work, kernels::OpHash> known_work_;
  double launch_ns_ = 0;
  std::vector<size_t> picks_;
};

}  // namespace tensim::compiler
