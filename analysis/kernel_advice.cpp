#include "analysis/kernel_advice.h"
#include "kernels/custom/custom/op.h"

namespace tensim::analysis {
namespace {

using kernels::DeviceOp;

struct KernelTrial {
  size_t simulation;
  Advice advice;
  DeviceOp changed;
};

// Each makes the same calls.
void add_trials(size_t index, const DeviceOp& op, std::vector<KernelTrial>& trials) {
  const auto& kernel = *op.as<kernels::Custom>();
  const auto add = [&](const char* topic, const char* text) -> DeviceOp& {
    return trials.emplace_back(KernelTrial{index, {topic, kernel.name + ": " + text, 0, true}, op}).changed;
  };
  for (kernels::KernelBuffer& buffer :
       add("buffers", "make each circular buffer twice as deep").as<kernels::Custom>()->buffers)
    buffer.pages *= 2;
  if (std::ranges::any_of(op.inputs, &kernels::TensorSpec::in_dram)) {
    for (kernels::TensorSpec& tensor : add("memory", "keep its inputs in L1").inputs) {
      if (tensor.in_dram()) tensor.memory = {kernels::BufferType::L1};
    }
  }
  const bool multiplies = std::ranges::any_of(kernel.calls, [](const kernels::KernelCall& call) {
    return call.kind == kernels::CallKind::Matmul || call.kind == kernels::CallKind::Multiply;
  });
  if (multiplies && op.compute.fidelity > kernels::MathFidelity::HiFi2)
    add("fidelity", "multiply at HiFi2, and check its values").compute.fidelity = kernels::MathFidelity::HiFi2;
}

// The busiest DRAM bank would still have as much to do.
Advice more_cores(const runtime::Simulation& simulation, const sim::Board& board, double calls) {
  const int cores = static_cast<int>(simulation.stats.cores.size());
  const double share =
      std::max(static_cast<double>(cores) / board.grid.cores(), runtime::utilization(simulation.stats).dram);
  return {"cores", fmt::format("{}: use all {} cores, and not {}", simulation.detail, board.grid.cores(), cores),
          calls * simulation.kernel_ns * (1 - share)};
}

}  // namespace

std::vector<Advice> kernel_advice(const runtime::Profile& profile, const Parallelism& parallelism, bool exact) {
  const auto calls = [&](size_t index) {
    return static_cast<double>(std::ranges::count(profile.ops, index, &runtime::ProfiledOp::simulation));
  };
  runtime::Simulations simulations(runtime::board_of(profile), parallelism, exact);
  std::vector<Advice> advice;
  std::vector<KernelTrial> trials;
  for (size_t index = 0; index < profile.simulations.size(); ++index) {
    const runtime::Simulation& simulation = profile.simulations[index];
    if (!simulation.spec.is<kernels::Custom>()) continue;
    add_trials(index, simulation.spec, trials);
    advice.push_back(more_cores(simulation, simulations.board(), calls(index)));
  }
  std::vector<DeviceOp> changed;
  changed.reserve(trials.size());
  for (const KernelTrial& trial : trials) changed.push_back(trial.changed);
  const std::vector<const runtime::Outcome*> outcomes = simulations.simulate(changed);
  for (size_t index = 0; index < trials.size(); ++index) {
    // What does not fit L1 is no advice.
    if (!outcomes[index]->stats) continue;
    const size_t own = trials[index].simulation;
    advice.emplace_back(trials[index].advice).saved_ns =
        calls(own) * (profile.simulations[own].kernel_ns - simulations.board().to_ns(outcomes[index]->stats->duration));
  }
  rank_advice(advice, profile.kernel_ns);
  return advice;
}

}  // namespace tensim::analysis
