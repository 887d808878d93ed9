#include "runtime/diff.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <cmath>
#include <map>

namespace tensim::runtime {

Verdict verdict(double first_ns, double second_ns, double band) {
  if (std::abs(second_ns - first_ns) <= band * std::max(first_ns, second_ns)) return Verdict::TooClose;
  return first_ns < second_ns ? Verdict::FirstIsFaster : Verdict::SecondIsFaster;
}

Diff diff(Profile first, Profile second) {
  Diff result{{std::move(first), std::move(second)}};
  // A profile of version 1 has only each op's location.
  const bool by_location = std::ranges::any_of(result.profiles, [](const Profile& profile) {
    return std::ranges::any_of(profile.ops, [](const ProfiledOp& op) { return op.source.origins.empty(); });
  });
  std::map<std::string, size_t> vertices;
  const auto vertex = [&](const std::string& key) {
    return vertices.try_emplace(by_location ? key.substr(key.rfind('@') + 1) : key, vertices.size()).first->second;
  };
  const auto first_vertex = [&](const ProfiledOp& op) {
    return vertex(op.source.origins.empty() ? op.source.location : op.source.origins[0]);
  };
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> together;
  for (const Profile& profile : result.profiles) {
    for (const ProfiledOp& op : profile.ops) {
      boost::add_edge(first_vertex(op), first_vertex(op), together);
      for (const std::string& key : op.source.origins) boost::add_edge(first_vertex(op), vertex(key), together);
    }
  }
  std::vector<size_t> group_of(vertices.size());
  result.groups.resize(boost::connected_components(together, group_of.data()));

  std::vector<std::array<double, 2>> costliest(result.groups.size());
  for (size_t side = 0; side < 2; ++side) {
    for (const ProfiledOp& op : result.profiles.at(side).ops) {
      const size_t index = group_of[first_vertex(op)];
      const Simulation& simulation = result.profiles.at(side).simulation_of(op);
      DiffSide& own = result.groups[index].sides.at(side);
      own.kernel_ns += simulation.kernel_ns;
      own.ops.push_back(simulation.name);
      if (simulation.kernel_ns > std::ranges::max(costliest[index])) result.groups[index].source = op.source;
      if (simulation.kernel_ns <= costliest[index].at(side) || simulation.spec.outputs.empty()) continue;
      costliest[index].at(side) = simulation.kernel_ns;
      own.memory = to_string(simulation.spec.outputs[0].memory);
    }
  }
  std::ranges::sort(result.groups, {}, [](const DiffGroup& group) {
    return std::tuple(-std::abs(group.sides[1].kernel_ns - group.sides[0].kernel_ns), group.source.name,
                      group.source.location);
  });
  return result;
}

}  // namespace tensim::runtime
