#include "runtime/simulate/run.h"

#include <algorithm>

#include "base/error.h"
#include "kernels/core/ops.h"
#include "runtime/profile/op_text.h"
#include "runtime/simulate/launches.h"
#include "runtime/simulate/positions.h"
#include "sim/board/dispatch.h"
#include "sim/systemc/platform.h"

namespace tensim::runtime {
namespace {

using compiler::TensorRole;

void throw_failures(const std::vector<ProfiledOp>& ops, const OpBatch& batch,
                    const std::vector<const Outcome*>& outcomes) {
  constexpr int kMostListed = 10;
  std::string message;
  int failures = 0;
  for (size_t index = 0; index < outcomes.size(); ++index) {
    if (outcomes[index]->stats || ++failures > kMostListed) continue;
    const ProfiledOp& op = *std::ranges::find(ops, index, &ProfiledOp::simulation);
    message += fmt::format("{}{}: {} ({}) cannot run: {}\n  {}", message.empty() ? "" : "\n", op.source.location,
                           op.ttnn_op, op.source.name, outcomes[index]->failure, tensors_text(batch.ops()[index]));
  }
  if (failures > kMostListed) message += fmt::format("\nand {} more", failures - kMostListed);
  if (failures > 0) throw Error("{}", message);
}

void add_approximations(Profile& profile, const sim::Board& board) {
  std::vector<std::string> own;
  own.reserve(profile.simulations.size());
  for (const Simulation& simulation : profile.simulations)
    own.push_back(kernels::approximation_of_launch(simulation.spec, board));
  for (ProfiledOp& op : profile.ops) {
    if (own[op.simulation].empty()) continue;
    kernels::add_approximation(op.approximation ? *op.approximation : op.approximation.emplace(), own[op.simulation]);
  }
}

HostTransfer host_transfer(const std::vector<Bytes>& tensors, const sim::Board& board, sim::PcieDirection direction) {
  HostTransfer transfer;
  for (const Bytes size : tensors) transfer.size += size;
  transfer.ns = sim::simulate_transfers_ns(board, tensors, direction);
  return transfer;
}

void add_host_transfers(Profile& profile, const compiler::Executable& executable, const sim::Board& board) {
  const auto unpadded = [](const kernels::TensorSpec& spec) {
    return kernels::element_size(spec.dtype) * spec.volume();
  };
  std::vector<Bytes> inputs;
  for (const compiler::TensorId id : executable.arguments) {
    const compiler::Tensor& tensor = executable.tensors.at(id);
    if (tensor.role == TensorRole::Input) inputs.push_back(unpadded(tensor.spec));
  }
  std::vector<Bytes> outputs;
  for (const compiler::TensorId id : executable.results) {
    const compiler::Tensor& tensor = executable.tensors.at(id);
    if (tensor.role != TensorRole::State) outputs.push_back(unpadded(tensor.spec));
  }
  profile.inputs = host_transfer(inputs, board, sim::PcieDirection::ToDevice);
  profile.outputs = host_transfer(outputs, board, sim::PcieDirection::FromDevice);
}

// What reaches the device from the host once: the resident tensors that a device op reads and none makes.
HostTransfer first_upload(const compiler::Executable& executable, const sim::Board& board) {
  std::vector<Bytes> uploads;
  std::vector<bool> on_device(executable.tensors.size());
  for (const std::vector<compiler::Step>* steps : {&executable.setup_steps, &executable.steps}) {
    for (const compiler::Step& step : *steps) {
      for (const compiler::TensorId id : step.inputs) {
        const compiler::Tensor& tensor = executable.tensors[id];
        if (on_device[id] || tensor.role == TensorRole::Input || tensor.role == TensorRole::Intermediate) continue;
        on_device[id] = true;
        uploads.push_back(tensor.spec.size());
      }
      for (const compiler::TensorId id : step.outputs) on_device[id] = true;
    }
  }
  return host_transfer(uploads, board, sim::PcieDirection::ToDevice);
}

// No trace exists yet, so the host queues each op. One that the device cannot run is left to the host.
FirstIteration first_iteration(const compiler::Executable& executable, const sim::Board& board, OpBatch& batch,
                               const std::vector<const Outcome*>& outcomes) {
  FirstIteration first{.upload = first_upload(executable, board), .host_ops = executable.setup_host_ops};
  std::vector<sim::QueuedOp> queue;
  for (const compiler::Step& step : executable.setup_steps) {
    const auto stats_of = [&](const kernels::DeviceOp& op) -> const auto& { return outcomes[batch.add(op)]->stats; };
    if (!std::ranges::all_of(step.device_ops, [&](const kernels::DeviceOp& op) { return stats_of(op).has_value(); })) {
      first.host_ops.push_back({step.ttnn_op, step.source});
      continue;
    }
    for (const kernels::DeviceOp& op : step.device_ops) {
      queue.push_back({board.to_ns(stats_of(op)->duration), stats_of(op)->launched_cores()});
    }
  }
  first.device_ops = std::ssize(queue);
  if (!queue.empty()) first.const_eval_ns = sim::dispatch(board, queue, false).back().start_ns + queue.back().kernel_ns;
  return first;
}

}  // namespace

compiler::Timing timing_of(Simulations& simulations, const RunOptions& options, bool explaining) {
  compiler::Timing timing = simulations.timing(options.traced, explaining);
  timing.for_export = options.target.exported.has_value();
  return timing;
}

void schedule(Profile& profile, const sim::Board& board) {
  std::vector<Utilization> shares;
  shares.reserve(profile.simulations.size());
  for (const Simulation& simulation : profile.simulations) shares.push_back(utilization(simulation.stats));
  std::vector<sim::QueuedOp> queue;
  queue.reserve(profile.ops.size());
  for (const ProfiledOp& op : profile.ops) {
    const Simulation& simulation = profile.simulation_of(op);
    queue.push_back({simulation.kernel_ns, simulation.stats.launched_cores()});
  }

  const std::vector<sim::Launch> launches = sim::dispatch(board, queue, profile.traced);
  for (size_t index = 0; index < launches.size(); ++index) {
    ProfiledOp& op = profile.ops[index];
    op.start_ns = launches[index].start_ns;
    op.gap_ns = launches[index].gap_ns;
    op.bound = bound(shares[op.simulation], queue[index].kernel_ns, op.gap_ns);
    profile.kernel_ns += queue[index].kernel_ns;
    profile.total_ns = op.start_ns + queue[index].kernel_ns;
  }
}

Simulation describe(const kernels::DeviceOp& op, const sim::RunStats& stats, const sim::Board& board) {
  return {op,
          kernels::op_name(op),
          kernels::op_detail(op),
          kernels::checked_against_silicon(op, board),
          board.to_ns(stats.duration),
          stats};
}

BoardSummary summarize(const sim::Board& board) {
  return {board.name,   board.architecture,      board.grid, board.clock_mhz, board.dram_size(),
          board.config, board.mesh.shape.chips()};
}

Profile run(const compiler::Executable& executable, const sim::Board& board, const RunOptions& options) {
  Simulations simulations(board, options.parallelism, TimingCache(), options.exact);
  return run(executable, simulations, options);
}

Profile run(const compiler::Executable& executable, Simulations& simulations, const RunOptions& options) {
  const sim::Board& board = simulations.board();
  if (executable.position || executable.chunks > 1) return run(positioned(executable, board), simulations, options);
  Profile profile{.model = executable.name,
                  .author = executable.author,
                  .board = summarize(board),
                  .mesh = executable.mesh,
                  .options = options.compile,
                  .traced = options.traced || executable.captures_trace,
                  .batch = executable.batch,
                  .ops_evaluated_once = executable.ops_evaluated_once,
                  .dram_peak = executable.dram_peak,
                  .dram_weights = executable.dram_weights,
                  .dram_state = executable.dram_state,
                  .planned_l1_peak = executable.decisions.l1.peak,
                  .host_ops = executable.host_ops,
                  .graph = executable.graph,
                  .notes = executable.notes};
  if (options.auto_mesh && executable.mesh.chips() > 1) profile.options.mesh = executable.mesh;
  OpBatch batch;
  add_launches(executable, batch, profile);

  const size_t steady = batch.ops().size();
  if (options.first_iteration) {
    for (const compiler::Step& step : executable.setup_steps) {
      for (const kernels::DeviceOp& op : step.device_ops) batch.add(op);
    }
  }

  std::vector<const Outcome*> outcomes = simulations.simulate(batch.ops());
  if (options.first_iteration) profile.first_iteration = first_iteration(executable, board, batch, outcomes);
  outcomes.resize(steady);

  throw_failures(profile.ops, batch, outcomes);
  for (size_t index = 0; index < outcomes.size(); ++index)
    profile.simulations.push_back(describe(batch.ops()[index], *outcomes[index]->stats, board));
  add_approximations(profile, board);
  schedule(profile, board);
  add_host_transfers(profile, executable, board);
  // Chips transfer at once, but one without PCIe takes its turn on another's.
  const auto turns = static_cast<double>(ceil_div(executable.mesh.chips(), board.mesh.host_chips));
  profile.inputs.ns *= turns;
  profile.outputs.ns *= turns;
  if (profile.first_iteration) profile.first_iteration->upload.ns *= turns;
  return profile;
}

}  // namespace tensim::runtime
