// How TTNN deals units of work out to cores.
#pragma once

#include <algorithm>
#include <ranges>
#include <vector>

#include "base/units.h"

namespace tensim::kernels {

struct Range {
  int64_t first = 0;
  int64_t count = 0;

  [[nodiscard]] int64_t end() const { return first + count; }
  // The part that lies below `limit`.
  [[nodiscard]] Range clipped(int64_t limit) const { return {first, std::clamp<int64_t>(limit - first, 0, count)}; }
  // For two RISCs that share the work. The first takes the odd one.
  [[nodiscard]] Range first_half() const { return {first, ceil_div(count, 2)}; }
  [[nodiscard]] Range second_half() const { return {first_half().end(), count / 2}; }
  [[nodiscard]] Range overlap(Range other) const {
    const int64_t start = std::max(first, other.first);
    return {start, std::max<int64_t>(std::min(end(), other.end()) - start, 0)};
  }
};

struct Share {
  LogicalCore core;
  Range units;
};

enum class CoreOrder : uint8_t { DownColumns, AlongRows };

LogicalCore nth_core(int64_t index, GridSize grid, CoreOrder order);

// Contiguous ranges that differ by at most one unit.
std::vector<Share> split_work(int64_t units, GridSize grid, CoreOrder order = CoreOrder::DownColumns);

// Equal ranges and a shorter last one, which may leave cores idle.
std::vector<Share> split_with_cliff(int64_t units, GridSize grid);

int64_t largest_divisor(int64_t value, int64_t at_most);

}  // namespace tensim::kernels
