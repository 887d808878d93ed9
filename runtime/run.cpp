#include "runtime/run.h"

#include <algorithm>

#include "runtime/op_batch.h"
#include "runtime/op_text.h"
#include "sim/dispatch.h"
#include "sim/error.h"
#include "sim/pcie.h"

namespace tensim::runtime {
namespace {

using compiler::TensorRole;

void throw_failures(const std::vector<ProfiledOp>& ops, const OpBatch& batch, const std::vector<Outcome>& outcomes) {
  constexpr int kMostListed = 10;
  std::string message;
  int failures = 0;
  for (size_t index = 0; index < outcomes.size(); ++index) {
    if (outcomes[index].stats || ++failures > kMostListed) continue;
    const ProfiledOp& op = *std::ranges::find(ops, index, &ProfiledOp::simulation);
    message += fmt::format("{}{}: {} ({}) cannot run: {}\n  {}", message.empty() ? "" : "\n", op.source.location,
                           op.ttnn_op, op.source.name, outcomes[index].failure, tensors_text(batch.ops()[index]));
  }
  if (failures > kMostListed) message += fmt::format("\nand {} more", failures - kMostListed);
  if (failures > 0) throw Error("{}", message);
}

void add_transfer(HostTransfer& transfer, const kernels::TensorSpec& tensor, const sim::Board& board,
                  sim::PcieDirection direction) {
  const Bytes size = kernels::element_size(tensor.dtype) * tensor.volume();
  transfer.size += size;
  transfer.ns += sim::pcie_transfer_ns(board, size, direction);
}

void add_host_transfers(Profile& profile, const compiler::Executable& executable, const sim::Board& board) {
  for (const compiler::TensorId id : executable.arguments) {
    const compiler::Tensor& tensor = executable.tensors.at(id);
    if (tensor.role == TensorRole::Input)
      add_transfer(profile.inputs, tensor.spec, board, sim::PcieDirection::ToDevice);
  }
  for (const compiler::TensorId id : executable.results) {
    const compiler::Tensor& tensor = executable.tensors.at(id);
    if (tensor.role != TensorRole::State)
      add_transfer(profile.outputs, tensor.spec, board, sim::PcieDirection::FromDevice);
  }
}

void schedule(Profile& profile, const sim::Board& board) {
  std::vector<Utilization> shares;
  shares.reserve(profile.simulations.size());
  for (const Simulation& simulation : profile.simulations) shares.push_back(utilization(simulation.stats));
  std::vector<sim::QueuedOp> queue;
  queue.reserve(profile.ops.size());
  for (const ProfiledOp& op : profile.ops) {
    const Simulation& simulation = profile.simulation_of(op);
    queue.push_back({simulation.kernel_ns, std::ssize(simulation.stats.cores)});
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

}  // namespace

BoardSummary summarize(const sim::Board& board) {
  return {board.name, board.architecture, board.grid, board.clock_mhz, board.dram_size()};
}

Profile run(const compiler::Executable& executable, const sim::Board& board, const RunOptions& options) {
  Profile profile{.model = executable.name,
                  .board = summarize(board),
                  .options = options.compile,
                  .traced = options.traced,
                  .batch = executable.batch,
                  .ops_evaluated_once = executable.ops_evaluated_once,
                  .dram_peak = executable.dram_peak,
                  .host_ops = executable.host_ops};
  OpBatch batch;
  for (const compiler::Step& step : executable.steps) {
    for (const kernels::OpSpec& op : step.device_ops) profile.ops.push_back({batch.add(op), step.ttnn_op, step.source});
  }

  std::vector<Outcome> outcomes = batch.simulate(board, {}, options.parallelism);
  throw_failures(profile.ops, batch, outcomes);
  for (size_t index = 0; index < outcomes.size(); ++index) {
    const kernels::OpSpec& op = batch.ops()[index];
    sim::RunStats& stats = *outcomes[index].stats;
    profile.simulations.push_back({op, kernels::op_name(op), kernels::op_detail(op),
                                   kernels::checked_against_silicon(op), board.to_ns(stats.duration),
                                   std::move(stats)});
  }
  schedule(profile, board);
  add_host_transfers(profile, executable, board);
  return profile;
}

}  // namespace tensim::runtime
