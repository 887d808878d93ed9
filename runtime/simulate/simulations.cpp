#include "runtime/simulate/simulations.h"

#include <cmath>

namespace tensim::runtime {

std::vector<const Outcome*> Simulations::simulate(const std::vector<kernels::OpSpec>& ops) {
  OpBatch batch;
  for (const kernels::OpSpec& op : ops) {
    if (!outcomes_.contains(op)) batch.add(op);
  }
  std::vector<Outcome> fresh = batch.simulate(board_, {}, parallelism_, cache_);
  for (size_t index = 0; index < fresh.size(); ++index) outcomes_[batch.ops()[index]] = std::move(fresh[index]);
  std::vector<const Outcome*> outcomes;
  outcomes.reserve(ops.size());
  for (const kernels::OpSpec& op : ops) outcomes.push_back(&outcomes_.at(op));
  return outcomes;
}

compiler::Timing Simulations::timing(bool traced, bool explaining) {
  const auto simulator = [this](const std::vector<kernels::OpSpec>& ops) {
    std::vector<compiler::OpTime> times;
    for (const Outcome* outcome : simulate(ops)) {
      const std::optional<sim::RunStats>& stats = outcome->stats;
      times.push_back(stats ? compiler::OpTime{board_.to_ns(stats->duration), std::ssize(stats->cores)}
                            : compiler::OpTime{INFINITY});
    }
    return times;
  };
  return {traced, simulator, explaining};
}

}  // namespace tensim::runtime
