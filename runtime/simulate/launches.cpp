#include "runtime/simulate/launches.h"

#include <algorithm>
#include <map>
#include <set>
#include "kernels/memory/move/op.h"
#include "kernels/memory/to_memory/op.h"

namespace tensim::runtime {
namespace {

using compiler::Executable;
using compiler::Step;
using compiler::TensorId;

class FusionsMade {
 public:
  explicit FusionsMade(const compiler::Decisions& decisions) {
    for (const compiler::FusionDecision& decision : decisions.fusions) {
      if (decision.refusal.empty() && !decision.source.origins.empty())
        by_origin_[decision.source.origins[0]].insert(decision.fusion);
    }
  }

  [[nodiscard]] std::vector<std::string> of(const Step& step) const {
    // A copy has the source of the op that it serves.
    if (step.call.is<kernels::ToMemory, kernels::Move>()) return {};
    std::set<std::string> names;
    for (const std::string& origin : step.source.origins) {
      if (const auto found = by_origin_.find(origin); found != by_origin_.end())
        names.insert(found->second.begin(), found->second.end());
    }
    return {names.begin(), names.end()};
  }

 private:
  std::map<std::string, std::set<std::string>> by_origin_;
};

template <typename List>
void append(List& to, const List& from) {
  to.insert(to.end(), from.begin(), from.end());
}

std::vector<TensorId> renumbered(std::vector<TensorId> ids, TensorId first) {
  for (TensorId& id : ids) id += first;
  return ids;
}

void append_steps(std::vector<Step>& to, const std::vector<Step>& from, TensorId first) {
  for (const Step& step : from) {
    to.push_back(step);
    to.back().inputs = renumbered(step.inputs, first);
    to.back().outputs = renumbered(step.outputs, first);
  }
}

// What a graph has once, however often it runs.
void add_graph(Executable& all, const Executable& graph) {
  append_steps(all.setup_steps, graph.setup_steps, all.tensors.size());
  append(all.tensors, graph.tensors);
  append(all.decisions.fusions, graph.decisions.fusions);
  append(all.decisions.savings, graph.decisions.savings);
  append(all.decisions.placements, graph.decisions.placements);
  append(all.setup_host_ops, graph.setup_host_ops);
  append(all.host_ops, graph.host_ops);
  for (const std::string& note : graph.notes) {
    if (std::ranges::count(all.notes, note) == 0) all.notes.push_back(note);
  }
  all.ops_evaluated_once += graph.ops_evaluated_once;
  all.dram_peak += graph.dram_peak;
  all.dram_weights += graph.dram_weights;
  all.dram_state += graph.dram_state;
  for (const std::string& note : graph.notes) {
    if (std::ranges::count(all.notes, note) == 0) all.notes.push_back(note);
  }
  if (graph.mesh.chips() > all.mesh.chips()) all.mesh = graph.mesh;
}

void add_run(Executable& all, const Executable& graph, TensorId first) {
  const compiler::L1Plan& own = graph.decisions.l1;
  compiler::L1Plan& plan = all.decisions.l1;
  const size_t start = all.steps.size();
  for (const compiler::L1Block& block : own.blocks)
    plan.blocks.push_back({block.tensor + first, block.address, block.size, block.first + start, block.last + start});
  if (!own.scratch.empty()) plan.scratch.resize(start);
  append(plan.scratch, own.scratch);
  if (own.peak > plan.peak) std::tie(plan.peak, plan.peak_step) = std::pair(own.peak, own.peak_step + start);
  append(all.arguments, renumbered(graph.arguments, first));
  append(all.results, renumbered(graph.results, first));
  append_steps(all.steps, graph.steps, first);
}

}  // namespace

void add_launches(const Executable& executable, OpBatch& batch, Profile& profile) {
  const FusionsMade fusions(executable.decisions);
  const compiler::L1Plan& plan = executable.decisions.l1;
  std::vector<std::optional<size_t>> makers(executable.tensors.size());
  std::vector<size_t> first_ops;
  for (const Step& step : executable.steps) {
    ProfiledOp launch{.ttnn_op = step.ttnn_op, .source = step.source, .id = step.id, .fusions = fusions.of(step)};
    if (!step.approximation.empty()) launch.approximation = step.approximation;
    if (first_ops.size() < plan.scratch.size()) launch.l1_scratch = plan.scratch[first_ops.size()];
    first_ops.push_back(profile.ops.size());
    for (const TensorId id : step.inputs) {
      if (makers[id] && std::ranges::count(launch.reads, *makers[id]) == 0) launch.reads.push_back(*makers[id]);
    }
    for (const kernels::DeviceOp& op : step.device_ops) {
      launch.simulation = batch.add(op);
      profile.ops.push_back(launch);
      launch.reads = {profile.ops.size() - 1};
    }
    for (const TensorId id : step.outputs)
      makers[id] = step.device_ops.empty() ? makers[step.inputs[0]] : profile.ops.size() - 1;
  }
  first_ops.push_back(profile.ops.size());
  for (const compiler::L1Block& block : plan.blocks) {
    profile.l1_tensors.push_back({executable.tensors[block.tensor].name, block.address, block.size,
                                  first_ops[block.first], first_ops[block.last + 1] - 1});
  }
}

Executable in_sequence(const std::vector<const Executable*>& graphs) {
  Executable all{.name = graphs.at(0)->name, .batch = graphs[0]->batch};
  std::map<const Executable*, TensorId> first_tensors;
  for (const Executable* graph : graphs) {
    const auto [entry, is_new] = first_tensors.try_emplace(graph, all.tensors.size());
    if (is_new) add_graph(all, *graph);
    add_run(all, *graph, entry->second);
  }
  if (graphs.size() == 1) {
    all.graph = graphs[0]->graph;
    all.position = graphs[0]->position;
    all.chunks = graphs[0]->chunks;
  }
  return all;
}

}  // namespace tensim::runtime
