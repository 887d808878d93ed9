// Picks one option for each node of a graph, so that the options' own costs and those of the edges add up to least.
#pragma once

#include <cstddef>
#include <vector>

namespace tensim::compiler {

struct SearchProblem {
  struct Edge {
    size_t from = 0;
    size_t to = 0;
    std::vector<double> costs;  // For each option of `from`, each option of `to`.
  };
  std::vector<std::vector<double>> costs;  // For each node, each option. Infinity forbids one.
  std::vector<Edge> edges;

  [[nodiscard]] double total(const std::vector<size_t>& picks) const;
};

// Eliminates one node after another, each time replacing it by a table of its best cost given its neighbours. That is
// exact. Where every table would pass `largest_table`, one node is first fixed at the option that looks best alone.
std::vector<size_t> cheapest_picks(const SearchProblem& problem, size_t largest_table = 1 << 17);

}  // namespace tensim::compiler
