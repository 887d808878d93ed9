#include "analysis/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <cmath>
#include <map>
#include <numeric>

namespace tensim::analysis {
namespace {

void sort_groups(Diff& diff) {
  std::vector<size_t> order(diff.groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t index) {
    const DiffGroup& group = diff.groups[index];
    return std::tuple(-std::abs(group.sides[1].kernels.ns - group.sides[0].kernels.ns), group.source.name,
                      group.source.location);
  });
  std::vector<DiffGroup> sorted;
  std::vector<size_t> places(order.size());
  for (const size_t index : order) {
    places[index] = sorted.size();
    sorted.push_back(std::move(diff.groups[index]));
  }
  diff.groups = std::move(sorted);
  for (std::vector<size_t>& groups : diff.group_of) {
    for (size_t& group : groups) group = places[group];
  }
}

}  // namespace

Verdict verdict(const runtime::Estimate& first, const runtime::Estimate& second) {
  if (too_close(first, second)) return Verdict::TooClose;
  return first.ns < second.ns ? Verdict::FirstIsFaster : Verdict::SecondIsFaster;
}

std::string ops_text(const DiffSide& side) {
  std::vector<std::string> kinds;
  for (auto name = side.ops.begin(); name != side.ops.end(); ++name) {
    if (std::find(side.ops.begin(), name, *name) != name) continue;
    const auto count = std::ranges::count(side.ops, *name);
    kinds.push_back(count > 1 ? fmt::format("{} {}", count, *name) : *name);
  }
  return kinds.empty() ? "nothing" : fmt::format("{} -> {}", fmt::join(kinds, ", "), side.memory);
}

Diff diff(const runtime::Profile& first, const runtime::Profile& second) {
  Diff result{{&first, &second}};
  std::map<std::string, size_t> vertices;
  const auto vertex = [&](const std::string& key) { return vertices.try_emplace(key, vertices.size()).first->second; };
  // A vendor's plan is a file of its own, which shares only its ops' labels with the TTIR.
  const bool by_labels = first.author == compiler::PlanAuthor::Vendor || second.author == compiler::PlanAuthor::Vendor;
  const auto keys_of = [&](const runtime::ProfiledOp& op) -> const std::vector<std::string>& {
    return by_labels ? op.source.labels : op.source.origins;
  };
  const auto first_vertex = [&](const runtime::ProfiledOp& op) {
    return vertex(keys_of(op).empty() ? op.source.location : keys_of(op)[0]);
  };
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> together;
  for (const runtime::Profile* profile : result.profiles) {
    for (const runtime::ProfiledOp& op : profile->ops) {
      boost::add_edge(first_vertex(op), first_vertex(op), together);
      for (const std::string& key : keys_of(op)) boost::add_edge(first_vertex(op), vertex(key), together);
    }
  }
  std::vector<size_t> group_of(vertices.size());
  result.groups.resize(boost::connected_components(together, group_of.data()));

  std::vector<std::array<double, 2>> costliest(result.groups.size());
  for (size_t side = 0; side < 2; ++side) {
    for (const runtime::ProfiledOp& op : result.profiles.at(side)->ops) {
      const size_t index = group_of[first_vertex(op)];
      result.group_of.at(side).push_back(index);
      const runtime::Simulation& simulation = result.profiles.at(side)->simulation_of(op);
      DiffSide& own = result.groups[index].sides.at(side);
      own.kernels += op_estimate(*result.profiles.at(side), op);
      own.ops.push_back(simulation.name);
      if (simulation.kernel_ns > std::ranges::max(costliest[index])) result.groups[index].source = op.source;
      if (simulation.kernel_ns <= costliest[index].at(side) || simulation.spec.outputs.empty()) continue;
      costliest[index].at(side) = simulation.kernel_ns;
      own.costliest = result.group_of.at(side).size() - 1;
      own.memory = to_string(simulation.spec.outputs[0].memory);
    }
  }
  sort_groups(result);
  return result;
}

}  // namespace tensim::analysis
