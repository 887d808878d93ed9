#include "calibration/score.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

namespace tensim::calibration {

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

Score& Score::add(const Cases& cases) {
  for (const Case& each : cases) add(each.label, each.simulated(), each.measured);
  return *this;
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

}  // namespace tensim::calibration
