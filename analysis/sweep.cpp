#include "analysis/sweep.h"

#include "base/error.h"

namespace tensim::analysis {

std::vector<SweepPoint> sweep_points(const std::vector<SweepAxis>& axes) {
  constexpr size_t kMostPoints = 10'000;
  std::vector<SweepPoint> points(1);
  for (const SweepAxis& axis : axes) {
    if (points.size() * axis.values.size() > kMostPoints) throw Error("a sweep has at most {} points", kMostPoints);
    for (const SweepPoint& start : std::exchange(points, {})) {
      for (size_t place = 0; place < axis.values.size(); ++place) points.emplace_back(start).push_back(place);
    }
  }
  return points;
}

std::vector<std::string> values_at(const std::vector<SweepAxis>& axes, const SweepPoint& point) {
  std::vector<std::string> values;
  values.reserve(axes.size());
  for (size_t axis = 0; axis < axes.size(); ++axis) values.push_back(axes[axis].values[point[axis]]);
  return values;
}

SweepResult sweep_result(const std::function<runtime::Profile()>& time) {
  try {
    const runtime::Profile profile = time();
    if (profile.ops.empty()) throw Error("no op runs on the device");
    return {"",
            total_estimate(profile),
            profile.kernel_ns,
            profile.batch,
            profile.dram_peak,
            profile.approximate_ns(),
            profile.mesh};
  } catch (const Error& error) {
    return {error.what()};
  }
}

size_t Sweep::best() const {
  const auto rate = [](const SweepRow& row) { return row.error.empty() ? row.samples_per_s() : 0; };
  return std::ranges::max_element(rows, {}, rate) - rows.begin();
}

Sweep make_sweep(std::string model, std::vector<std::string> axes, std::vector<SweepRow> rows) {
  if (std::ranges::none_of(rows, &std::string::empty, &SweepRow::error)) throw Error("{}", rows.at(0).error);
  return {std::move(model), std::move(axes), std::move(rows)};
}

}  // namespace tensim::analysis
