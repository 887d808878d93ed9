#include "compiler/placement/search.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/range/iterator_range.hpp>
#include <cmath>
#include <set>

namespace tensim::compiler {
namespace {

// A cost for each combination of some nodes' options. The last node varies fastest.
struct Table {
  std::vector<size_t> nodes;
  std::vector<double> costs;
};

class Eliminator {
 public:
  explicit Eliminator(const SearchProblem& problem)
      : graph_(problem.costs.size()), tables_of_(problem.costs.size()), work_(problem.costs.size()) {
    for (const std::vector<double>& costs : problem.costs) options_.push_back(costs.size());
    for (size_t node = 0; node < options_.size(); ++node) add({{node}, problem.costs[node]});
    for (const SearchProblem::Edge& edge : problem.edges) add({{edge.from, edge.to}, edge.costs});
    for (size_t node = 0; node < options_.size(); ++node) queue_.emplace(work_[node] = work_for(node), node);
  }

  std::vector<size_t> solve(size_t largest_table) {
    while (!queue_.empty()) {
      const auto [work, node] = *queue_.begin();
      work <= static_cast<double>(largest_table) || neighbours(node).empty() ? eliminate(node)
                                                                             : fix(busiest_beside(node));
    }
    std::vector<size_t> picks(options_.size());
    for (const auto& step : llvm::reverse(steps_)) {
      size_t place = 0;
      for (const size_t node : step.given) place = place * options_[node] + picks[node];
      picks[step.node] = step.best[place];
    }
    return picks;
  }

 private:
  // A node's best option for each combination of those that were left when it went.
  struct Step {
    size_t node;
    std::vector<size_t> given;
    std::vector<size_t> best;
  };

  // A node with one option ties nothing together.
  void add(Table table) {
    std::erase_if(table.nodes, [&](size_t node) { return options_[node] == 1; });
    for (const size_t node : table.nodes) {
      tables_of_[node].push_back(tables_.size());
      for (const size_t other : table.nodes) {
        if (other < node) boost::add_edge(node, other, graph_);
      }
    }
    tables_.push_back(std::move(table));
  }

  [[nodiscard]] std::vector<size_t> neighbours(size_t node) const {
    const auto [first, end] = boost::adjacent_vertices(node, graph_);
    return {first, end};
  }

  [[nodiscard]] double work_for(size_t node) const {
    auto work = static_cast<double>(options_[node]);
    // Each neighbour at least doubles it. A weight that thousands of ops share is asked again as each of them goes.
    constexpr size_t kCountless = 1024;
    if (boost::degree(node, graph_) > kCountless) return INFINITY;
    for (const size_t other : boost::make_iterator_range(boost::adjacent_vertices(node, graph_)))
      work *= static_cast<double>(options_[other]);
    return work;
  }

  [[nodiscard]] size_t busiest_beside(size_t node) const {
    return std::ranges::max(neighbours(node), {}, [&](size_t other) { return boost::degree(other, graph_); });
  }

  [[nodiscard]] size_t stride_in(const Table& table, size_t node) const {
    size_t stride = 1;
    for (auto other = table.nodes.rbegin(); other != table.nodes.rend(); stride *= options_[*other++]) {
      if (*other == node) return stride;
    }
    return 0;
  }

  // The tables that mention the node, which no other node may use again.
  std::vector<Table> take_tables(size_t node) {
    std::vector<Table> taken;
    for (const size_t index : tables_of_[node]) {
      if (!tables_[index].costs.empty()) taken.push_back(std::exchange(tables_[index], {}));
    }
    return taken;
  }

  void remove(size_t node) {
    const std::vector<size_t> others = neighbours(node);
    boost::clear_vertex(node, graph_);
    queue_.erase({work_[node], node});
    for (const size_t other : others) {
      queue_.erase({work_[other], other});
      queue_.emplace(work_[other] = work_for(other), other);
    }
  }

  void eliminate(size_t node) {
    Step step{node, neighbours(node)};
    const std::vector<Table> tables = take_tables(node);
    // Each table's place moves with the options of the neighbours, which count like an odometer.
    std::vector<size_t> places(tables.size());
    std::vector<size_t> digits(step.given.size());
    std::vector<size_t> strides;
    for (const Table& table : tables) {
      for (const size_t other : step.given) strides.push_back(stride_in(table, other));
      strides.push_back(stride_in(table, node));
    }
    const size_t row = step.given.size() + 1;
    Table result{step.given};
    std::vector<double> sums(options_[node]);
    for (bool done = false; !done;) {
      std::ranges::fill(sums, 0);
      for (size_t index = 0; index < tables.size(); ++index) {
        const size_t stride = strides[index * row + row - 1];
        for (size_t option = 0; option < sums.size(); ++option)
          sums[option] += tables[index].costs[places[index] + option * stride];
      }
      step.best.push_back(std::ranges::min_element(sums) - sums.begin());
      result.costs.push_back(sums[step.best.back()]);
      done = true;
      for (size_t digit = digits.size(); done && digit-- > 0;) {
        const size_t count = options_[step.given[digit]];
        done = ++digits[digit] == count;
        if (done) digits[digit] = 0;
        for (size_t index = 0; index < tables.size(); ++index)
          places[index] += strides[index * row + digit] * (done ? 1 - count : 1);
      }
    }
    add(std::move(result));
    steps_.push_back(std::move(step));
    remove(node);
  }

  void fix(size_t node) {
    const std::vector<Table> tables = take_tables(node);
    const auto part = [&](const Table& table, size_t option) {
      Table rest{table.nodes};
      std::erase(rest.nodes, node);
      const size_t stride = stride_in(table, node);
      for (size_t place = 0; place < table.costs.size(); ++place) {
        if (place / stride % options_[node] == option) rest.costs.push_back(table.costs[place]);
      }
      return rest;
    };
    std::vector<double> hopes(options_[node]);
    for (size_t option = 0; option < hopes.size(); ++option) {
      for (const Table& table : tables) hopes[option] += std::ranges::min(part(table, option).costs);
    }
    const size_t best = std::ranges::min_element(hopes) - hopes.begin();
    for (const Table& table : tables) add(part(table, best));
    steps_.push_back({node, {}, {best}});
    remove(node);
  }

  // An edge joins two nodes that share a table.
  boost::adjacency_list<boost::setS, boost::vecS, boost::undirectedS> graph_;
  std::vector<size_t> options_;
  std::vector<Table> tables_;
  std::vector<std::vector<size_t>> tables_of_;
  std::vector<double> work_;
  std::set<std::pair<double, size_t>> queue_;
  std::vector<Step> steps_;
};

}  // namespace

double SearchProblem::total(const std::vector<size_t>& picks) const {
  double sum = 0;
  for (size_t node = 0; node < costs.size(); ++node) sum += costs[node][picks[node]];
  for (const Edge& edge : edges) sum += edge.costs[picks[edge.from] * costs[edge.to].size() + picks[edge.to]];
  return sum;
}

std::vector<size_t> cheapest_picks(const SearchProblem& problem, size_t largest_table) {
  return Eliminator(problem).solve(largest_table);
}

}  // namespace tensim::compiler
