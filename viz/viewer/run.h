// A profile, with the indices that let a frame draw it in a time that does not depend on its length.
#pragma once

#include "viz/mesh_load.h"
#include "viz/view_request.h"
#include "viz/viewer/step_function.h"

namespace tensim::viz {

class Run {
 public:
  explicit Run(NamedProfile named);

  struct Launches {
    size_t first = 0;
    int64_t calls = 0;
  };

  std::string name;
  runtime::Profile profile;
  std::string total_range;  // As text.
  std::optional<sim::Board> board;
  std::string board_fault;                // Why there is none.
  std::array<StepFunction, 5> running;    // By runtime::Bound: 1 while such a kernel runs.
  MeshLoad mesh_load;                     // Of the whole run.
  std::vector<Launches> launches;         // For each simulation.
  std::vector<std::vector<size_t>> held;  // For each op, the profile's L1 tensors that are alive.

  [[nodiscard]] const runtime::Simulation& simulation(size_t op) const {
    return profile.simulation_of(profile.ops[op]);
  }
  [[nodiscard]] double start_ns(size_t op) const { return profile.ops[op].start_ns; }
  [[nodiscard]] double end_ns(size_t op) const { return start_ns(op) + simulation(op).kernel_ns; }
  // An op has the gap before it.
  [[nodiscard]] size_t op_at(double ns) const;

  // On the fullest core: the op's own buffers, and those with the tensors that are held.
  [[nodiscard]] Bytes l1_own(size_t op) const;
  [[nodiscard]] Bytes l1_used(size_t op) const { return l1_used_[op]; }
  [[nodiscard]] size_t fullest_op(size_t first, size_t last) const;

  [[nodiscard]] std::string describe(size_t op) const;  // A few lines, for a tooltip.

 private:
  void index_l1();
  [[nodiscard]] size_t fuller(size_t a, size_t b) const { return l1_used_[b] > l1_used_[a] ? b : a; }

  std::vector<Bytes> fullest_core_;  // For each simulation.
  std::vector<Bytes> l1_used_;
  std::vector<size_t> fullest_;  // A binary tree whose leaves are the ops.
};

}  // namespace tensim::viz
