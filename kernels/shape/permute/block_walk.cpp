#include "kernels/shape/permute/block_walk.h"

#include <cmath>

namespace tensim::kernels {

std::vector<BlockWalk> walk_blocks(Program& program, const std::vector<Share>& shares, int64_t period, int64_t run) {
  const int64_t longest = std::min(run, shares[0].units.count);
  const double share = static_cast<double>(program.loop(longest, 1, Nesting::Inner)) / static_cast<double>(longest);
  const auto scaled = [&](int64_t blocks) {
    return std::max<int64_t>(std::llround(static_cast<double>(blocks) * share), 1);
  };
  std::vector<BlockWalk> walks;
  for (const auto& [core, units] : program.loops(shares, period))
    walks.push_back({units.first, scaled(units.count), run, scaled(run)});
  return walks;
}

}  // namespace tensim::kernels
