#include "published.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <boost/tokenizer.hpp>
#include <cmath>
#include <fstream>
#include <numeric>

namespace tensim::accuracy {

std::filesystem::path data_path(const std::string& relative) {
  return std::filesystem::path(TENSIM_SOURCE_DIR).parent_path() / "shared/data" / relative;
}

sim::Board board(const std::string& name) {
  const char* const folder = std::getenv("TENSIM_TRIAL_BOARDS");
  return sim::load_board(folder != nullptr ? fmt::format("{}/{}.json", folder, name) : name);
}

std::vector<Row> read_table(const std::string& relative) {
  std::ifstream file(data_path(relative));
  EXPECT_TRUE(file) << "cannot read " << relative;
  std::vector<std::string> header;
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    boost::trim(line);
    const boost::tokenizer<boost::escaped_list_separator<char>> cells(line);
    if (header.empty()) {
      header.assign(cells.begin(), cells.end());
      continue;
    }
    Row& row = rows.emplace_back();
    for (const std::string& cell : cells) row.cells.emplace(header.at(row.cells.size()), boost::trim_copy(cell));
  }
  return rows;
}

Score::~Score() {
  fmt::print("{}: {} cases, median error {:.1f}%, mean {:.1f}%, worst {:.1f}%\n", title_, errors_.size(),
             100 * median(), 100 * mean(), 100 * worst());
}

void Score::add(const std::string& label, double simulated, double measured) {
  const double error = simulated / measured - 1;
  errors_.push_back(std::abs(error));
  if (std::getenv("TENSIM_EACH_CASE") == nullptr) return;
  fmt::print("  {} | {} | simulated {:.1f} measured {:.1f} {:+.1f}%\n", title_, label, simulated, measured,
             100 * error);
}

// With no cases, each is not a number, which passes no limit.
double Score::median() const {
  std::vector<double> sorted = errors_;
  std::ranges::sort(sorted);
  return sorted.empty() ? NAN : (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
}

double Score::mean() const {
  return std::accumulate(errors_.begin(), errors_.end(), 0.0) / static_cast<double>(errors_.size());
}

double Score::worst() const { return errors_.empty() ? NAN : std::ranges::max(errors_); }

}  // namespace tensim::accuracy
