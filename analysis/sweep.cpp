#include "analysis/sweep.h"

#include "base/error.h"

namespace tensim::analysis {

std::vector<std::vector<std::string>> sweep_points(const std::vector<SweepAxis>& axes) {
  constexpr size_t kMostPoints = 10'000;
  std::vector<std::vector<std::string>> points(1);
  for (const SweepAxis& axis : axes) {
    if (points.size() * axis.values.size() > kMostPoints) throw Error("a sweep has at most {} points", kMostPoints);
    for (const std::vector<std::string>& start : std::exchange(points, {})) {
      for (const std::string& value : axis.values) points.emplace_back(start).push_back(value);
    }
  }
  return points;
}

SweepRow sweep_row(std::vector<std::string> values, const std::function<runtime::Profile()>& time) {
  try {
    const runtime::Profile profile = time();
    if (profile.ops.empty()) throw Error("no op runs on the device");
    return {std::move(values),       "", profile.total_ns, profile.kernel_ns, profile.batch, profile.dram_peak,
            profile.approximate_ns()};
  } catch (const Error& error) {
    return {std::move(values), error.what()};
  }
}

}  // namespace tensim::analysis
