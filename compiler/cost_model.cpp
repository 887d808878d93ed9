#include "compiler/cost_model.h"

#include <cmath>

#include "base/error.h"
#include "base/interrupts.h"
#include "kernels/core/choices.h"
#include "sim/board/dispatch.h"

namespace tensim::compiler {

using kernels::DeviceOp;

CostModel::CostModel(sim::Board board, Timing timing) : board_(std::move(board)), timing_(std::move(timing)) {}

const kernels::Launches& CostModel::launches(const kernels::Call& call) {
  stop_if_interrupted();
  const auto known = launches_.find(call);
  if (known != launches_.end()) return known->second;
  kernels::Launches launched = kernels::launches_of(call, board_);
  for (DeviceOp& op : launched.ops) op.queue = timing_.queue();
  return launches_.emplace(call, std::move(launched)).first->second;
}

const kernels::Launches* CostModel::try_launches(const kernels::Call& call) {
  try {
    return &launches(call);
  } catch (const Error&) {
    return nullptr;
  }
}

Bytes CostModel::l1_buffers(const DeviceOp& op) {
  const auto [place, is_new] = buffers_.try_emplace(op);
  try {
    if (is_new) place->second = kernels::l1_buffers(op, board_);
  } catch (const Error&) {
    // An op that cannot be built is reported when it is simulated.
    place->second = Bytes();
  }
  return place->second;
}

CostModel::Entry& CostModel::entry(const DeviceOp& op) {
  const auto [place, is_new] = entries_.try_emplace(op);
  try {
    if (is_new) place->second.cost.ns = place->second.cost.least_ns = kernels::least_ns(op, board_);
  } catch (const Error&) {
    place->second.cost = {INFINITY, true, INFINITY};
  }
  return place->second;
}

const CostModel::Cost& CostModel::cost(const DeviceOp& op) { return entry(op).cost; }

void CostModel::request(const DeviceOp& op) {
  Entry& found = entry(op);
  if (!found.cost.known && !std::exchange(found.requested, true)) requested_.push_back(op);
}

void CostModel::request(const Executable& executable) {
  for (const Step& step : executable.steps) {
    for (const DeviceOp& op : step.device_ops) request(op);
  }
}

bool CostModel::simulate() {
  const std::vector<DeviceOp> ops = std::exchange(requested_, {});
  std::vector<OpTime> times;
  if (timing_.simulator && !ops.empty()) times = timing_.simulator(ops);
  while (times.size() < ops.size()) {
    try {
      const sim::RunStats stats = kernels::simulate(ops[times.size()], board_);
      times.push_back({board_.to_ns(stats.duration), stats.launched_cores()});
    } catch (const Error&) {
      times.push_back({INFINITY});
    }
  }
  for (size_t index = 0; index < ops.size(); ++index) {
    Entry& found = entry(ops[index]);
    found = {{times[index].kernel_ns, true, found.cost.least_ns}, times[index].cores};
  }
  return !ops.empty();
}

double CostModel::total_ns(const Executable& executable, const RepeatedSteps& repeated) {
  std::vector<sim::QueuedOp> queue;
  std::vector<sim::QueuedOp> once;
  for (size_t index = 0; index < executable.steps.size(); ++index) {
    const bool is_repeated = std::ranges::binary_search(repeated.steps, index);
    for (const DeviceOp& op : executable.steps[index].device_ops) {
      const Entry& found = entry(op);
      if (std::isinf(found.cost.ns)) return INFINITY;
      queue.push_back({found.cost.ns, found.cores});
      if (is_repeated) once.push_back(queue.back());
    }
    for (int64_t time = 0; is_repeated && index == repeated.steps.back() && time < repeated.more_times; ++time)
      queue.insert(queue.end(), once.begin(), once.end());
  }
  return queue.empty() ? 0 : sim::dispatch(board_, queue, timing_.traced).back().start_ns + queue.back().kernel_ns;
}

}  // namespace tensim::compiler
