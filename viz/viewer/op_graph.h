// A run's graph laid out in rows, in the order that it runs. Each result keeps to a lane until its last reader.
#pragma once

#include "viz/viewer/run.h"

namespace tensim::viz {

struct OpGraph {
  // With a depth, neighbouring ops whose module paths begin with the same `depth` names are one node.
  OpGraph(const Run& run, std::optional<size_t> depth);

  struct Edge {
    size_t lane = 0;
    size_t op = 0;  // That made the tensor.
  };
  struct Node {
    size_t first = 0;
    size_t last = 0;
    size_t costliest = 0;
    double ns = 0;
    std::vector<std::string> path;  // "layers.0" is one name.
    std::vector<std::string> fusions;
    size_t lane = 0;
    bool is_read = false;
    std::vector<Edge> inputs;
    std::vector<Edge> passing;
  };

  [[nodiscard]] size_t node_of(size_t op) const;

  std::vector<Node> nodes;
  size_t lanes = 1;
  size_t deepest = 1;  // The most names in a path.
  double most_ns = 0;

 private:
  void assign_lanes(const runtime::Profile& profile);
};

}  // namespace tensim::viz
