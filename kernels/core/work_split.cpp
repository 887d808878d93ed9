#include "kernels/core/work_split.h"

namespace tensim::kernels {

LogicalCore nth_core(int64_t index, GridSize grid, CoreOrder order) {
  const auto i = static_cast<int>(index);
  return order == CoreOrder::AlongRows ? LogicalCore{i % grid.x, i / grid.x} : LogicalCore{i / grid.y, i % grid.y};
}

std::vector<Share> split_work(int64_t units, GridSize grid, CoreOrder order) {
  const int64_t cores = std::min<int64_t>(units, grid.cores());
  std::vector<Share> shares;
  for (int64_t i = 0, first = 0; i < cores; ++i) {
    shares.push_back({nth_core(i, grid, order), {first, units / cores + (i < units % cores ? 1 : 0)}});
    first = shares.back().units.end();
  }
  return shares;
}

std::vector<Share> split_with_cliff(int64_t units, GridSize grid) {
  const int64_t each = ceil_div(units, grid.cores());
  std::vector<Share> shares;
  for (int64_t first = 0; first < units; first += each) {
    shares.push_back({nth_core(first / each, grid, CoreOrder::DownColumns), Range{first, each}.clipped(units)});
  }
  return shares;
}

int64_t largest_divisor(int64_t value, int64_t at_most) {
  int64_t divisor = std::max<int64_t>(std::min(value, at_most), 1);
  while (value % divisor != 0) --divisor;
  return divisor;
}

}  // namespace tensim::kernels
