#include "sim/statistics/load.h"

#include <algorithm>
#include <numeric>

namespace tensim::sim {

void Load::add(Cycles start, Cycles end, Steps steps) {
  const double first = start / steps.length;
  const double last = std::min(end / steps.length, static_cast<double>(steps.count));
  if (first >= last) return;
  shares.resize(steps.count);
  for (auto step = static_cast<int>(first); step < last; ++step)
    shares[step] += static_cast<float>(std::min<double>(last, step + 1) - std::max<double>(first, step));
}

double Load::mean() const {
  return shares.empty() ? 0 : std::accumulate(shares.begin(), shares.end(), 0.0) / static_cast<double>(shares.size());
}

}  // namespace tensim::sim
