#include "viz/viewer/op_graph.h"

#include <boost/algorithm/string.hpp>

namespace tensim::viz {
namespace {

std::vector<std::string> path_of(const std::string& name) {
  std::vector<std::string> words;
  boost::split(words, name, [](char each) { return each == '.' || each == '/'; });
  std::vector<std::string> path;
  for (const std::string& word : words) {
    if (word.empty()) continue;
    if (!path.empty() && boost::all(word, boost::is_digit())) {
      path.back() += "." + word;
    } else {
      path.push_back(word);
    }
  }
  return path;
}

}  // namespace

OpGraph::OpGraph(const Run& run, std::optional<size_t> depth) {
  for (size_t op = 0; op < run.profile.ops.size(); ++op) {
    const runtime::ProfiledOp& launch = run.profile.ops[op];
    std::vector<std::string> path = path_of(launch.source.name);
    deepest = std::max(deepest, path.size());
    path.resize(std::min(path.size(), depth.value_or(path.size())));
    if (!depth || nodes.empty() || nodes.back().path != path) nodes.push_back({op, op, op, 0, path});
    Node& node = nodes.back();
    node.last = op;
    node.ns += run.simulation(op).kernel_ns;
    most_ns = std::max(most_ns, node.ns);
    if (run.simulation(op).kernel_ns > run.simulation(node.costliest).kernel_ns) node.costliest = op;
    for (const std::string& fusion : launch.fusions) {
      if (std::ranges::count(node.fusions, fusion) == 0) node.fusions.push_back(fusion);
    }
  }
  assign_lanes(run.profile);
}

size_t OpGraph::node_of(size_t op) const {
  return std::ranges::lower_bound(nodes, op, {}, &Node::last) - nodes.begin();
}

void OpGraph::assign_lanes(const runtime::Profile& profile) {
  // Results beyond these share the last lane.
  constexpr size_t kMostLanes = 16;
  std::vector<size_t> last_reader(nodes.size());
  for (size_t op = 0; op < profile.ops.size(); ++op) {
    for (const size_t read : profile.ops[op].reads) last_reader[node_of(read)] = node_of(op);
  }
  struct Lane {
    size_t until = 0;  // The node that frees it.
    size_t op = 0;
  };
  std::array<Lane, kMostLanes> all{};
  for (size_t index = 0; index < nodes.size(); ++index) {
    Node& node = nodes[index];
    for (size_t op = node.first; op <= node.last; ++op) {
      for (const size_t read : profile.ops[op].reads) {
        if (read < node.first) node.inputs.push_back({nodes[node_of(read)].lane, read});
      }
    }
    for (size_t lane = 0; lane < lanes; ++lane) {
      if (all[lane].until > index) node.passing.push_back({lane, all[lane].op});
    }
    while (node.lane + 1 < kMostLanes && all[node.lane].until > index) ++node.lane;
    node.is_read = last_reader[index] > index;
    all[node.lane] = {std::max(all[node.lane].until, last_reader[index]), node.last};
    lanes = std::max(lanes, node.lane + 1);
  }
}

}  // namespace tensim::viz
