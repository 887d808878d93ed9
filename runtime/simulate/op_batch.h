// Device ops to be simulated together. Identical ones are simulated once.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/workers.h"
#include "kernels/core/ops.h"
#include "runtime/simulate/timing_cache.h"

namespace tensim::runtime {

struct Outcome {
  std::optional<sim::RunStats> stats;
  std::string failure;  // Why there are no stats.
};

class OpBatch {
 public:
  // The op's index among the distinct ops.
  size_t add(const kernels::DeviceOp& op);

  [[nodiscard]] const std::vector<kernels::DeviceOp>& ops() const { return ops_; }

  // One outcome for each distinct op. They do not depend on the number of jobs.
  [[nodiscard]] std::vector<Outcome> simulate(const sim::Board& board, kernels::SimulationOptions options,
                                              const Parallelism& parallelism, const TimingCache& cache = {}) const;

 private:
  std::vector<kernels::DeviceOp> ops_;
  std::unordered_map<kernels::DeviceOp, size_t, kernels::OpHash> indices_;
};

}  // namespace tensim::runtime
