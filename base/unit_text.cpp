#include "base/unit_text.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace tensim {
namespace {

// In the largest unit that leaves one digit before the point.
std::string in_largest_unit(double value, const std::array<const char*, 4>& units) {
  size_t unit = 0;
  for (; unit + 1 < units.size() && std::abs(value) >= 999.5; ++unit) value /= 1000;
  const int decimals = unit == 0 || std::abs(value) >= 99.95 ? 0 : std::abs(value) >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, units.at(unit));
}

}  // namespace

std::string duration_text(double ns) { return in_largest_unit(ns, {"ns", "us", "ms", "s"}); }
std::string size_text(Bytes size) { return in_largest_unit(static_cast<double>(size.count), {"B", "kB", "MB", "GB"}); }

}  // namespace tensim
