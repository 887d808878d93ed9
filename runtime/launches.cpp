#include "runtime/launches.h"

#include <algorithm>
#include <map>
#include <set>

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
    if (std::holds_alternative<kernels::ToMemory>(step.call.params)) return {};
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

void append_graph(Executable& all, const Executable& graph) {
  const auto renumbered = [first = all.tensors.size()](std::vector<TensorId> ids) {
    for (TensorId& id : ids) id += first;
    return ids;
  };
  const auto append_steps = [&](std::vector<Step>& to, const std::vector<Step>& from) {
    for (const Step& step : from) {
      to.push_back(step);
      to.back().inputs = renumbered(step.inputs);
      to.back().outputs = renumbered(step.outputs);
    }
  };
  const compiler::L1Plan& plan = graph.decisions.l1;
  for (const compiler::L1Block& block : plan.blocks) {
    all.decisions.l1.blocks.push_back({block.tensor + all.tensors.size(), block.address, block.size,
                                       block.first + all.steps.size(), block.last + all.steps.size()});
  }
  if (!plan.scratch.empty()) all.decisions.l1.scratch.resize(all.steps.size());
  append(all.decisions.l1.scratch, plan.scratch);
  all.decisions.l1.peak = std::max(all.decisions.l1.peak, plan.peak);
  append(all.decisions.fusions, graph.decisions.fusions);
  append(all.tensors, graph.tensors);
  append(all.arguments, renumbered(graph.arguments));
  append(all.results, renumbered(graph.results));
  append_steps(all.setup_steps, graph.setup_steps);
  append_steps(all.steps, graph.steps);
  append(all.setup_host_ops, graph.setup_host_ops);
  append(all.host_ops, graph.host_ops);
  all.ops_evaluated_once += graph.ops_evaluated_once;
  all.dram_peak += graph.dram_peak;
}

}  // namespace

void add_launches(const Executable& executable, OpBatch& batch, Profile& profile) {
  const FusionsMade fusions(executable.decisions);
  const compiler::L1Plan& plan = executable.decisions.l1;
  std::vector<std::optional<size_t>> makers(executable.tensors.size());
  std::vector<size_t> first_ops;
  for (const Step& step : executable.steps) {
    ProfiledOp launch{.ttnn_op = step.ttnn_op, .source = step.source, .id = step.id, .fusions = fusions.of(step)};
    if (first_ops.size() < plan.scratch.size()) launch.l1_scratch = plan.scratch[first_ops.size()];
    first_ops.push_back(profile.ops.size());
    for (const TensorId id : step.inputs) {
      if (makers[id] && std::ranges::count(launch.reads, *makers[id]) == 0) launch.reads.push_back(*makers[id]);
    }
    for (const kernels::OpSpec& op : step.device_ops) {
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
  for (const Executable* graph : graphs) append_graph(all, *graph);
  if (graphs.size() == 1) all.graph = graphs[0]->graph;
  return all;
}

}  // namespace tensim::runtime
