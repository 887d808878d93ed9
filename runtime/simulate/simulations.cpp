#include "runtime/simulate/simulations.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace tensim::runtime {

std::string chip_key(const sim::Board& board) {
  nlohmann::json config = nlohmann::json::parse(board.config);
  for (const char* key : {"name", "description", "mesh", "pcie"}) config.erase(key);
  return nlohmann::json{config, board.grid.x, board.grid.y}.dump();
}

void Simulations::take_from(const Simulations& other) {
  if (exact_ != other.exact_ || chip_key(board_) != chip_key(other.board_)) return;
  for (const auto& [op, outcome] : other.outcomes_) {
    if (outcome.stats && !op.traits().collective) outcomes_.try_emplace(op, outcome);
  }
}

std::vector<const Outcome*> Simulations::simulate(const std::vector<kernels::DeviceOp>& ops) {
  OpBatch batch;
  for (const kernels::DeviceOp& op : ops) {
    if (const kernels::DeviceOp key = timing_key(op); !outcomes_.contains(key)) batch.add(key);
  }
  std::vector<Outcome> fresh = batch.simulate(board_, {.skip_ahead = !exact_}, parallelism_, cache_);
  for (size_t index = 0; index < fresh.size(); ++index) outcomes_[batch.ops()[index]] = std::move(fresh[index]);
  std::vector<const Outcome*> outcomes;
  outcomes.reserve(ops.size());
  for (const kernels::DeviceOp& op : ops) outcomes.push_back(&outcomes_.at(timing_key(op)));
  return outcomes;
}

compiler::Timing Simulations::timing(bool traced, bool explaining) {
  const auto simulator = [this](const std::vector<kernels::DeviceOp>& ops) {
    std::vector<compiler::OpTime> times;
    for (const Outcome* outcome : simulate(ops)) {
      const std::optional<sim::RunStats>& stats = outcome->stats;
      times.push_back(stats ? compiler::OpTime{board_.to_ns(stats->duration), stats->launched_cores()}
                            : compiler::OpTime{INFINITY});
    }
    return times;
  };
  return {traced, simulator, explaining};
}

}  // namespace tensim::runtime
