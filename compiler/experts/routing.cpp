#include "compiler/experts/routing.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/tools/roots.hpp>
#include <cmath>
#include <numeric>
#include <vector>

namespace tensim::compiler::experts {
namespace {

// No expert can have more than every token.
double reached_skew(const Routing& routing) {
  return std::min(routing.skew, static_cast<double>(routing.experts) / static_cast<double>(routing.chosen));
}

// The chance that a token picks each expert, from the most popular down. They fall as a power of the rank.
std::vector<double> popularities(const Routing& routing) {
  const auto chosen = static_cast<double>(routing.chosen);
  const double most = reached_skew(routing) * chosen / static_cast<double>(routing.experts);
  std::vector<double> chances(routing.experts, most);
  if (reached_skew(routing) == 1) return chances;
  const auto excess = [&](double power) {
    for (size_t rank = 0; rank < chances.size(); ++rank)
      chances[rank] = most * std::pow(static_cast<double>(rank + 1), -power);
    return std::reduce(chances.begin(), chances.end()) - chosen;
  };
  constexpr double kSteepest = 32;
  const auto is_close = [](double low, double high) { return high - low < 1e-9; };
  if (excess(0) > 0 && excess(kSteepest) < 0) boost::math::tools::bisect(excess, 0.0, kSteepest, is_close);
  return chances;
}

}  // namespace

// Experts are dealt to the chips in the order of their popularity, and each is taken to be touched independently.
double busiest_touched(const Routing& routing) {
  const std::vector<double> chances = popularities(routing);
  const int64_t each = routing.experts / routing.parts;
  std::vector<double> none_above(each, 1);  // The chance that no chip has more than so many.
  for (int64_t part = 0; part < routing.parts; ++part) {
    std::vector<double> exactly = {1};
    for (int64_t rank = part; rank < routing.experts; rank += routing.parts) {
      const double idle = std::pow(std::max(1 - chances[rank], 0.0), static_cast<double>(routing.tokens));
      exactly.push_back(0);
      for (size_t count = exactly.size() - 1; count > 0; --count)
        exactly[count] = exactly[count] * idle + exactly[count - 1] * (1 - idle);
      exactly[0] *= idle;
    }
    std::partial_sum(exactly.begin(), exactly.end(), exactly.begin());
    for (int64_t count = 0; count < each; ++count) none_above[count] *= exactly[count];
  }
  const double mean = static_cast<double>(each) - std::reduce(none_above.begin(), none_above.end());
  return std::min(mean, static_cast<double>(routing.tokens * routing.chosen));
}

std::string skew_text(const Routing& routing) {
  return reached_skew(routing) == 1 ? "even" : fmt::format("skewed {:.3g} times", reached_skew(routing));
}

}  // namespace tensim::compiler::experts
