// The device ops that have been simulated on one board. The optimizer and the run after it share them.
#pragma once

#include "compiler/cost_model.h"
#include "runtime/simulate/op_batch.h"

namespace tensim::runtime {

// Equal for boards on whose chips an op takes the same time, unless it crosses to another chip.
std::string chip_key(const sim::Board& board);

class Simulations {
 public:
  // If they are `exact`, no loop is skipped ahead in. That has no default, so that no caller can drop the user's
  // choice.
  Simulations(const sim::Board& board, Parallelism parallelism, bool exact)
      : Simulations(board, std::move(parallelism), TimingCache::of_user(board), exact) {}
  Simulations(sim::Board board, Parallelism parallelism, TimingCache cache, bool exact)
      : board_(std::move(board)), parallelism_(std::move(parallelism)), cache_(std::move(cache)), exact_(exact) {}

  [[nodiscard]] const sim::Board& board() const { return board_; }
  [[nodiscard]] bool exact() const { return exact_; }

  // One outcome for each op. Only the new ones are simulated.
  std::vector<const Outcome*> simulate(const std::vector<kernels::DeviceOp>& ops);

  // Takes what a board of like chips has simulated on one chip.
  void take_from(const Simulations& other);

  // For the compiler. This object must outlive it.
  compiler::Timing timing(bool traced, bool explaining = false);

 private:
  sim::Board board_;
  Parallelism parallelism_;
  TimingCache cache_;
  bool exact_;
  std::unordered_map<kernels::DeviceOp, Outcome, kernels::OpHash> outcomes_;
};

}  // namespace tensim::runtime
