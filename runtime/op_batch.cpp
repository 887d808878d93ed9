#include "runtime/op_batch.h"

#include "runtime/run_stats_json.h"

namespace tensim::runtime {

size_t OpBatch::add(const kernels::OpSpec& op) {
  const auto [entry, is_new] = indices_.try_emplace(op, ops_.size());
  if (is_new) ops_.push_back(op);
  return entry->second;
}

std::vector<Outcome> OpBatch::simulate(const sim::Board& board, kernels::SimulationOptions options,
                                       const Parallelism& parallelism) const {
  const auto simulate_one = [&](size_t index) {
    std::string bytes;
    nlohmann::json::to_cbor(encode(kernels::simulate(ops_[index], board, options)), bytes);
    return bytes;
  };
  std::vector<Outcome> outcomes;
  for (TaskResult& result : run_in_workers(ops_.size(), simulate_one, parallelism)) {
    Outcome& outcome = outcomes.emplace_back();
    if (result.succeeded) {
      decode(nlohmann::json::from_cbor(result.text), outcome.stats);
    } else {
      outcome.failure = std::move(result.text);
    }
  }
  return outcomes;
}

}  // namespace tensim::runtime
