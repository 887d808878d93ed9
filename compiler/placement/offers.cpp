#include "compiler/placement/offers.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <set>

#include "base/error.h"
#include "compiler/placement/allocate.h"
#include "compiler/placement/search_space.h"
#include "kernels/memory/to_memory/op.h"

namespace tensim::compiler {
namespace {

using kernels::Call;
using kernels::TensorSpec;

// With its operands copied from DRAM and its results back, which is what a pinned op falls back on.
bool runs_alone(const Call& call, CostModel& costs) {
  Executable alone;
  const auto add_tensor = [&](const TensorSpec& spec) {
    alone.tensors.push_back({spec});
    return alone.tensors.size() - 1;
  };
  const auto add_in_dram = [&](TensorSpec spec) {
    spec.memory = {};
    return add_tensor(spec);
  };
  const auto add_copy = [&](TensorId from, TensorId to) {
    const Call copy{kernels::ToMemory(), {alone.tensors[from].spec}, {alone.tensors[to].spec}};
    alone.steps.push_back({.call = copy, .inputs = {from}, .outputs = {to}});
  };
  Step own{.call = call};
  for (const TensorSpec& input : call.inputs) {
    own.inputs.push_back(add_tensor(input));
    if (!input.in_dram()) add_copy(add_in_dram(input), own.inputs.back());
  }
  for (const TensorSpec& output : call.outputs) own.outputs.push_back(add_tensor(output));
  alone.steps.push_back(own);
  for (size_t place = 0; place < call.outputs.size(); ++place) {
    if (!call.outputs[place].in_dram()) add_copy(own.outputs[place], add_in_dram(call.outputs[place]));
  }
  for (Step& step : alone.steps) {
    const kernels::Launches* launches = costs.try_launches(step.call);
    if (launches == nullptr) return false;
    step.device_ops = launches->ops;
  }
  return allocate_l1(alone, costs, [](TensorId) { return false; }, /*may_move=*/true).clashes.empty();
}

std::vector<Override> memories_of(const Call& call, kernels::ChoiceContext context, CostModel& costs) {
  context.thorough = true;
  if (!call.traits().in_place) context.output = kernels::Freedom::Any;
  std::set<std::pair<kernels::BufferType, kernels::MemoryLayout>> kinds;
  for (const Call& choice : kernels::choices(call, costs.board(), context)) {
    const std::pair kind(choice.outputs[0].memory.buffer, choice.outputs[0].memory.layout);
    if (!kinds.contains(kind) && !kernels::broken_rule(choice, costs.board()) && runs_alone(choice, costs))
      kinds.insert(kind);
  }
  std::vector<Override> pins;
  pins.reserve(kinds.size());
  for (const auto& [buffer, layout] : kinds) pins.push_back({.memory = buffer, .sharding = layout});
  return pins;
}

bool is_accepted(const Step& step, const kernels::ChoiceContext& context, const Override& pin, CostModel& costs) {
  try {
    return std::ranges::any_of(pinned_choices(step.call, context, pin, step.id, costs.board()),
                               [&](const Call& choice) { return runs_alone(choice, costs); });
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void settle_offers(const Executable& unplaced, CostModel& costs, std::vector<PlacementDecision>& placements) {
  struct Answers {
    std::vector<Override> memories;
    std::map<std::pair<std::string, double>, bool> accepted;  // By a choice's text and time.
  };
  using Key = std::pair<Call, std::vector<kernels::Freedom>>;
  std::unordered_map<Key, Answers, boost::hash<Key>> known;
  const std::vector<kernels::ChoiceContext> contexts = choice_contexts(unplaced, costs.board());
  auto placement = placements.begin();
  for (size_t index = 0; index < contexts.size(); ++index) {
    const Step& step = unplaced.steps[index];
    if (is_view(step)) continue;
    const auto [entry, is_new] = known.try_emplace({step.call, contexts[index].inputs});
    Answers& answers = entry->second;
    if (is_new) answers.memories = memories_of(step.call, contexts[index], costs);
    placement->memories = answers.memories;
    std::erase_if(placement++->runners_up, [&](const Alternative& other) {
      const auto [answer, is_unasked] = answers.accepted.try_emplace({other.text, other.kernel_ns});
      if (is_unasked) answer->second = is_accepted(step, contexts[index], other.pin, costs);
      return !answer->second;
    });
  }
}

}  // namespace tensim::compiler
