#include "compiler/placement/planner.h"

#include <algorithm>
#include <cmath>

#include "compiler/placement/allocate.h"
#include "compiler/placement/search_space.h"
#include "kernels/core/choices.h"
#include "kernels/memory/to_memory/op.h"

namespace tensim::compiler {

using kernels::Call;
using kernels::MemoryConfig;
using kernels::TensorSpec;

namespace {

MemoryConfig wanted(const Call& call, bool is_output, size_t place) {
  const std::vector<TensorSpec>& tensors = is_output ? call.outputs : call.inputs;
  return place < tensors.size() ? tensors[place].memory : MemoryConfig();
}

template <typename Visit>
void for_each_tensor(const Step& step, Visit visit) {
  for (size_t place = 0; place < step.inputs.size(); ++place) visit(step.inputs[place], false, place);
  for (size_t place = 0; place < step.outputs.size(); ++place) visit(step.outputs[place], true, place);
}

}  // namespace

Planner::Planner(const Executable& executable, std::vector<const std::vector<Call>*> choices,
                 const std::vector<bool>& movable, CostModel& costs)
    : executable_(executable),
      costs_(costs),
      choices_(std::move(choices)),
      work_(choices_.size()),
      memories_(choices_.size()) {
  const std::vector<TensorId> roots = view_roots(executable);
  for (TensorId id = 0; id < roots.size(); ++id) {
    node_of_.push_back(roots[id] == id ? memories_.size() : node_of_[roots[id]]);
    if (roots[id] == id) memories_.push_back({MemoryConfig()});
  }
  for (size_t step = 0; step < choices_.size(); ++step) {
    for (const Call& call : *choices_[step]) {
      work_[step].push_back(work_of(call));
      for_each_tensor(executable.steps[step], [&](TensorId id, bool is_output, size_t place) {
        std::vector<MemoryConfig>& memories = memories_[node_of_[id]];
        const MemoryConfig memory = wanted(call, is_output, place);
        if (movable[roots[id]] && std::ranges::count(memories, memory) == 0) memories.push_back(memory);
      });
    }
    if (work_[step].empty()) work_[step].push_back(nullptr);
  }
  for (size_t node = 0; node < memories_.size(); ++node)
    forbidden_.emplace_back(node < work_.size() ? work_[node].size() : memories_[node].size());
  for (size_t step = 0; step < choices_.size(); ++step) add_links(step);
}

const Planner::Work* Planner::work_of(const Call& call) {
  static constexpr CostModel::Cost kRefused{INFINITY, true};
  const auto [entry, is_new] = known_work_.try_emplace(call);
  Work& work = entry->second;
  if (!is_new) return &work;
  const kernels::Launches* launches = costs_.try_launches(call);
  if (launches == nullptr) return &(work = {{}, {&kRefused}, INFINITY});
  for (const kernels::DeviceOp& op : launches->ops) {
    work.ops.push_back(&op);
    work.costs.push_back(&costs_.cost(op));
    work.least_ns += work.costs.back()->least_ns;
  }
  return &work;
}

const Planner::Work* Planner::copy_of(TensorId id, const MemoryConfig& lies, const MemoryConfig& own, bool is_output) {
  const Tensor& tensor = executable_.tensors[id];
  const bool is_prepared_once = tensor.role == TensorRole::Parameter || tensor.role == TensorRole::Constant;
  if (own == lies || (is_prepared_once && own.buffer == kernels::BufferType::Dram)) return nullptr;
  Call copy{kernels::ToMemory(), {tensor.spec}, {tensor.spec}};
  copy.inputs[0].memory = is_output ? own : lies;
  copy.outputs[0].memory = is_output ? lies : own;
  return work_of(copy);
}

// The call's own comes first.
std::vector<const Planner::Work*> Planner::works_of(size_t step, const Call& call) {
  std::vector<const Work*> works = {work_of(call)};
  for_each_tensor(executable_.steps[step], [&](TensorId id, bool is_output, size_t place) {
    if (const Work* copy = copy_of(id, memory(id), wanted(call, is_output, place), is_output)) works.push_back(copy);
  });
  return works;
}

void Planner::add_links(size_t step) {
  if (choices_[step]->empty()) return;
  for_each_tensor(executable_.steps[step], [&](TensorId id, bool is_output, size_t place) {
    Link link{step, node_of_[id]};
    // Most choices share their memory with an earlier one.
    std::vector<MemoryConfig> earlier;
    for (const Call& call : *choices_[step]) {
      const MemoryConfig own = wanted(call, is_output, place);
      const auto same = static_cast<size_t>(std::ranges::find(earlier, own) - earlier.begin());
      const std::vector<MemoryConfig>& memories = memories_[link.node];
      for (size_t option = 0; option < memories.size(); ++option) {
        link.copies.push_back(same < earlier.size() ? link.copies[same * memories.size() + option]
                                                    : copy_of(id, memories[option], own, is_output));
      }
      earlier.push_back(own);
    }
    if (std::ranges::all_of(link.copies, [](const Work* copy) { return copy == nullptr; })) return;
    links_.push_back(std::move(link));
  });
}

double Planner::time_of(const Work* work, double launch_ns) const {
  double ns = 0;
  if (work == nullptr) return ns;
  for (const CostModel::Cost* cost : work->costs) ns += cost->ns + launch_ns;
  return ns;
}

void Planner::request(const Work* work) {
  for (size_t index = 0; work != nullptr && index < work->ops.size(); ++index) {
    if (!work->costs[index]->known) costs_.request(*work->ops[index]);
  }
}

SearchProblem Planner::problem() const {
  SearchProblem problem;
  for (size_t node = 0; node < forbidden_.size(); ++node) {
    std::vector<double>& costs = problem.costs.emplace_back();
    for (size_t option = 0; option < forbidden_[node].size(); ++option) {
      costs.push_back(forbidden_[node][option] ? INFINITY
                      : node < work_.size()    ? time_of(work_[node][option], launch_ns_)
                                               : 0);
    }
  }
  for (const Link& link : links_) {
    SearchProblem::Edge& edge = problem.edges.emplace_back(SearchProblem::Edge{link.step, link.node});
    edge.costs.reserve(link.copies.size());
    for (const Work* copy : link.copies) edge.costs.push_back(time_of(copy, launch_ns_));
  }
  return problem;
}

bool Planner::solve(double launch_ns) {
  launch_ns_ = launch_ns;
  for (;;) {
    const SearchProblem now = problem();
    picks_ = cheapest_picks(now);
    total_ns_ = now.total(picks_);
    if (std::isinf(total_ns_)) return false;
    for (size_t step = 0; step < work_.size(); ++step) request(work_[step][picks_[step]]);
    for (const Link& link : links_)
      request(link.copies[picks_[link.step] * memories_[link.node].size() + picks_[link.node]]);
    if (!costs_.simulate()) return true;
  }
}

void Planner::simulate_all() {
  for (const auto& [call, work] : known_work_) request(&work);
  costs_.simulate();
}

const Call& Planner::call(size_t step) const {
  const auto found = replaced_.find(step);
  return found == replaced_.end() ? (*choices_[step])[picks_[step]] : found->second;
}

const MemoryConfig& Planner::memory(TensorId tensor) const {
  return memories_[node_of_[tensor]][picks_[node_of_[tensor]]];
}

void Planner::keep_in_dram(TensorId tensor) {
  std::vector<bool>& forbidden = forbidden_[node_of_[tensor]];
  std::fill(forbidden.begin() + 1, forbidden.end(), true);
}

Planner::Estimate Planner::estimate(size_t step, const Call& call) {
  const std::vector<const Work*> works = works_of(step, call);
  Estimate estimate{time_of(works[0], 0)};
  for (const Work* work : works) {
    estimate.with_moves_ns += time_of(work, launch_ns_);
    estimate.least_ns += work->least_ns + launch_ns_ * static_cast<double>(work->ops.size());
    estimate.known &= std::ranges::all_of(work->costs, &CostModel::Cost::known);
  }
  return estimate;
}

void Planner::request(size_t step, const Call& call) {
  for (const Work* work : works_of(step, call)) request(work);
}

std::vector<Alternative> Planner::alternatives(size_t step, std::span<const Call> more) {
  std::vector<Alternative> all;
  const auto add = [&](const Call& choice, bool is_forbidden) {
    const Estimate time = estimate(step, choice);
    if (!all.empty() && (choice == call(step) || !time.known || std::isinf(time.with_moves_ns))) return;
    all.push_back({kernels::choice_text(choice), time.kernel_ns, time.with_moves_ns, pin_for(choice)});
    if (is_forbidden) all.back().text += " (does not fit L1 beside the live tensors)";
  };
  add(call(step), false);
  const std::vector<Call>& own = *choices_[step];
  for (size_t choice = 0; choice < own.size(); ++choice) add(own[choice], forbidden_[step][choice]);
  for (const Call& choice : more) {
    if (std::ranges::count(own, choice) == 0) add(choice, false);
  }
  std::ranges::sort(all.begin() + 1, all.end(), {},
                    [](const Alternative& each) { return std::tie(each.with_moves_ns, each.text); });
  return all;
}

}  // namespace tensim::compiler
