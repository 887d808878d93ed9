// The op graph, with its modules beside it.
#pragma once

#include "viz/viewer/op_graph.h"
#include "viz/viewer/session.h"

namespace tensim::viz {

class GraphPanel {
 public:
  void draw(Session& session);

 private:
  // An innermost module reaches to `edge`.
  void draw_modules(Box column, double edge, size_t level, size_t first, size_t end) const;
  void draw_edges(const OpGraph::Node& node, Box rails) const;
  void draw_node(const OpGraph::Node& node, Box row) const;

  std::shared_ptr<const Run> run_;
  std::optional<OpGraph> graph_;
  int folded_ = 0;  // Levels of modules, from the innermost.
  std::optional<size_t> followed_;
};

}  // namespace tensim::viz
