// One model over a grid of options, boards and sizes. `tensim sweep` and tensim.sweep say only how to time a point.
#pragma once

#include "runtime/profile/error_range.h"

namespace tensim::analysis {

struct SweepAxis {
  std::string name;
  std::vector<std::string> values;
};

// The place of a value on each axis.
using SweepPoint = std::vector<size_t>;

// Every combination, with the last axis changing fastest. Throws an Error if there are too many.
std::vector<SweepPoint> sweep_points(const std::vector<SweepAxis>& axes);
std::vector<std::string> values_at(const std::vector<SweepAxis>& axes, const SweepPoint& point);

// What is kept of one point's profile.
struct SweepResult {
  std::string error;  // Why it has no figures.
  runtime::Estimate total;
  double kernel_ns = 0;
  int64_t batch = 0;
  Bytes dram_peak;
  double approximate_ns = 0;
  MeshShape mesh;

  [[nodiscard]] double samples() const { return static_cast<double>(std::max<int64_t>(batch, 1)); }
  [[nodiscard]] double samples_per_s() const { return 1e9 * samples() / total.ns; }
};

// An Error from `time` goes into the result, so that one point that cannot run does not lose the rest.
SweepResult sweep_result(const std::function<runtime::Profile()>& time);

struct SweepRow : SweepResult {
  std::vector<std::string> values;  // One for each axis.
};

struct Sweep {
  std::string model;
  std::vector<std::string> axes;
  std::vector<SweepRow> rows;

  // The first row with the most samples a second.
  [[nodiscard]] size_t best() const;
};

// Throws the first row's Error if no point has run.
Sweep make_sweep(std::string model, std::vector<std::string> axes, std::vector<SweepRow> rows);

}  // namespace tensim::analysis
