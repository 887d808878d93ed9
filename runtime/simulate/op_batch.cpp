#include "runtime/simulate/op_batch.h"

#include <algorithm>

#include "kernels/conv/slice_places.h"

namespace tensim::runtime {
namespace {

int64_t pages_of(const kernels::DeviceOp& op) {
  int64_t pages = 0;
  for (const kernels::TensorSpec& tensor : op.inputs) pages += tensor.pages();
  return pages;
}

}  // namespace

size_t OpBatch::add(const kernels::DeviceOp& op) {
  const auto [entry, is_new] = indices_.try_emplace(op, ops_.size());
  if (is_new) ops_.push_back(op);
  return entry->second;
}

std::vector<Outcome> OpBatch::simulate(const sim::Board& board, kernels::SimulationOptions options,
                                       const Parallelism& parallelism, const TimingCache& cache) const {
  std::vector<Outcome> outcomes(ops_.size());
  std::vector<size_t> missing;
  // Ops that differ only in their values, or in their place in an image, take the outcome of the first of them.
  std::vector<size_t> firsts;
  std::unordered_map<kernels::DeviceOp, size_t, kernels::OpHash> by_key;
  for (size_t index = 0; index < ops_.size(); ++index) {
    firsts.push_back(by_key.try_emplace(timing_key(at_first_like_place(ops_[index], board)), index).first->second);
    if (firsts[index] != index) continue;
    outcomes[index].stats = cache.find(ops_[index], !options.skip_ahead);
    if (!outcomes[index].stats) missing.push_back(index);
  }
  // The largest first, so that the workers end together.
  std::ranges::stable_sort(missing, std::greater(), [&](size_t index) { return pages_of(ops_[index]); });
  const auto simulate_one = [&](size_t task) {
    const sim::RunStats stats = kernels::simulate(ops_[missing[task]], board, options);
    cache.keep(ops_[missing[task]], stats, !options.skip_ahead);
    return packed(stats);
  };
  std::vector<TaskResult> results = run_in_workers(missing.size(), simulate_one, parallelism);
  for (size_t task = 0; task < results.size(); ++task) {
    outcomes[missing[task]] = results[task].succeeded ? Outcome{unpacked(results[task].text)}
                                                      : Outcome{.failure = std::move(results[task].text)};
  }
  for (size_t index = 0; index < ops_.size(); ++index) {
    if (firsts[index] != index) outcomes[index] = outcomes[firsts[index]];
  }
  return outcomes;
}

}  // namespace tensim::runtime
