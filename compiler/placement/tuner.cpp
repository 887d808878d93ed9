#include "compiler/placement/tuner.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <set>

#include "compiler/placement/allocate.h"
#include "compiler/placement/settings.h"
#include "kernels/core/op_types.h"

namespace tensim::compiler {
namespace {

using kernels::Call;
using kernels::MemoryConfig;

// A call is simulated only if its bound leaves it this share of the model's time to gain.
constexpr double kWorthwhileShare = 0.03;
// A round that gains less than this part of that is an op's last.
constexpr double kLeastProgress = 0.1;
constexpr int kMostRounds = 8;
// A long op takes long to simulate. Its tries may add up to this much of the device's time, but it always has a few.
constexpr double kMostTriedNs = 6e6;
constexpr double kFewestTries = 4;
constexpr double kMostTries = 100;

}  // namespace

void Tuner::make_groups(const std::vector<Bytes>& rooms) {
  using Key = std::pair<Call, std::vector<MemoryConfig>>;
  std::unordered_map<Key, Group*, boost::hash<Key>> known;
  std::unordered_map<Call, double, kernels::OpHash> repeats;
  for (size_t index = 0; index < executable_.steps.size(); ++index) {
    if (space_.free_context(index) == nullptr) continue;
    const Step& step = executable_.steps[index];
    Key key{planner_.call(index), {}};
    for (const std::vector<TensorId>* tensors : {&step.inputs, &step.outputs}) {
      for (const TensorId id : *tensors) key.second.push_back(planner_.memory(id));
    }
    ++repeats[key.first];
    Group*& group = known[key];
    // An operand that is a weight in one step may be an input in another.
    if (group == nullptr || space_.free_context(group->steps[0])->inputs != space_.free_context(index)->inputs) {
      group = &groups_.emplace_back(
          Group{.room = rooms[index], .best = key.first, .best_ns = planner_.estimate(index, key.first).with_moves_ns});
    }
    group->steps.push_back(index);
    group->room = std::min(group->room, rooms[index]);
    group_of_[index] = group;
  }
  for (Group& group : groups_) {
    group.repeats = repeats[group.best];
    group.most_tries = static_cast<size_t>(std::clamp(kMostTriedNs / group.best_ns, kFewestTries, kMostTries));
    group.is_settled = group.best_ns * group.repeats < worthwhile_ns_;
  }
}

// Of the choices that differ only in whether tensors are in DRAM or in L1, the one with the least bound.
std::vector<Call> Tuner::other_kinds(const Group& group) {
  const size_t step = group.steps[0];
  kernels::ChoiceContext context = *space_.free_context(step);
  context.thorough = true;
  const auto kind_of = [](const Call& call) {
    kernels::ProgramConfig config = kernels::config_of(call);
    return std::tuple(std::move(config.variant), std::move(config.settings), call.inputs[0].memory.layout,
                      call.outputs[0].memory.layout);
  };
  const auto bound = [&](const Call& call) { return planner_.estimate(step, call).least_ns; };
  std::vector<Call> calls;
  std::vector<decltype(kind_of(group.best))> kinds;
  for (Call& call : kernels::choices(executable_.steps[step].call, costs_.board(), context)) {
    if (kernels::type_of(call).placement_refusal(call)) continue;
    const auto same = static_cast<size_t>(std::ranges::find(kinds, kind_of(call)) - kinds.begin());
    if (same == kinds.size()) {
      kinds.push_back(kind_of(call));
      calls.push_back(std::move(call));
    } else if (bound(call) < bound(calls[same])) {
      calls[same] = std::move(call);
    }
  }
  // A variant that the planner never had says most about what else is possible.
  const std::vector<Call>& planned = *space_.choices()[step];
  const auto is_new = [&](const Call& call) {
    return std::ranges::none_of(planned, [&](const Call& other) {
      return kernels::config_of(other).variant == kernels::config_of(call).variant;
    });
  };
  std::vector<std::tuple<double, size_t>> order;
  order.reserve(calls.size());
  for (const Call& call : calls) order.emplace_back(bound(call), order.size());
  std::ranges::sort(order);
  std::vector<Call> sorted;
  std::set<std::string> variants;
  for (const bool first : {true, false}) {
    for (const auto& [ns, index] : order) {
      // The planner has ruled out its own.
      if (std::ranges::count(planned, calls[index]) > 0) continue;
      if (!first || (is_new(calls[index]) && variants.insert(kernels::config_of(calls[index]).variant).second))
        sorted.push_back(calls[index]);
    }
  }
  return sorted;
}

bool Tuner::fits(const Group& group, const Call& call) {
  const Step& step = executable_.steps[group.steps[0]];
  Bytes need = scratch_of({.call = call, .device_ops = costs_.launches(call).ops}, costs_);
  const auto add_copies = [&](const std::vector<kernels::TensorSpec>& specs, const std::vector<TensorId>& ids) {
    for (size_t place = 0; place < std::min(specs.size(), ids.size()); ++place) {
      if (specs[place].memory != planner_.memory(ids[place]))
        need += kernels::l1_per_core(specs[place], costs_.board());
    }
  };
  add_copies(call.inputs, step.inputs);
  add_copies(call.outputs, step.outputs);
  return need <= group.room;
}

void Tuner::request(Group& group, const std::vector<Call>& calls, size_t most_tries) {
  for (const Call& call : calls) {
    if (call == group.best || std::ranges::count(group.tried, call) > 0) continue;
    const Planner::Estimate estimate = planner_.estimate(group.steps[0], call);
    // By the bound alone, so that what happens to have been simulated before changes no plan.
    if ((group.best_ns - estimate.least_ns) * group.repeats < worthwhile_ns_) continue;
    if (group.tried.size() >= most_tries || !fits(group, call)) continue;
    planner_.request(group.steps[0], call);
    group.tried.push_back(call);
  }
}

double Tuner::take_best(Group& group) {
  const double before = group.best_ns;
  for (const Call& call : group.tried) {
    const double ns = planner_.estimate(group.steps[0], call).with_moves_ns;
    if (ns < group.best_ns) std::tie(group.best, group.best_ns) = std::tie(call, ns);
  }
  return (before - group.best_ns) * group.repeats;
}

bool Tuner::run(const std::vector<Bytes>& rooms) {
  worthwhile_ns_ = kWorthwhileShare * planner_.total_ns();
  make_groups(rooms);
  for (int round = 0; round < kMostRounds; ++round) {
    for (Group& group : groups_) {
      if (!group.is_settled)
        request(group, round == 0 ? other_kinds(group) : neighbours(group.best, costs_.board()),
                round == 0 ? group.most_tries / 2 : group.most_tries);
    }
    costs_.simulate();
    for (Group& group : groups_) {
      if (!group.is_settled) group.is_settled = take_best(group) <= kLeastProgress * worthwhile_ns_ && round > 0;
    }
  }
  bool changed = false;
  for (const Group& group : groups_) {
    if (group.best == planner_.call(group.steps[0])) continue;
    for (const size_t step : group.steps) planner_.replace(step, group.best);
    changed = true;
  }
  return changed;
}

std::span<const Call> Tuner::tried(size_t step) const {
  return group_of_[step] == nullptr ? std::span<const Call>() : group_of_[step]->tried;
}

}  // namespace tensim::compiler
