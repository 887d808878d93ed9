// The device ops that have been simulated on one board. The optimizer and the run after it share them.
#pragma once

#include "compiler/cost_model.h"
#include "runtime/simulate/op_batch.h"

namespace tensim::runtime {

// Equal for boards on whose chips an op takes the same time, unless it crosses to another chip.
std::string chip_key(const sim::Board& board);

class Simulations {
 public:
  Simulations(const sim::Board& board, Parallelism parallelism)
      : Simulations(board, std::move(parallelism), TimingCache::of_user(board)) {}
  Simulations(sim::Board board, Parallelism parallelism, TimingCache cache)
      : board_(std::move(board)), parallelism_(std::move(parallelism)), cache_(std::move(cache)) {}

  [[nodiscard]] const sim::Board& board() const { return board_; }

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
  std::unordered_map<kernels::DeviceOp, Outcome, kernels::OpHash> outcomes_;
};

}  // namespace tensim::runtime
