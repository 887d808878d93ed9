// One model over a grid of options, boards and sizes.
#pragma once

#include "runtime/profile/profile.h"

namespace tensim::analysis {

struct SweepRow {
  std::vector<std::string> values;  // One for each axis.
  std::string error;                // Why it has no figures.
  double total_ns = 0;
  double kernel_ns = 0;
  int64_t batch = 0;
  Bytes dram_peak;
  double approximate_ns = 0;

  [[nodiscard]] double samples_per_s() const {
    return 1e9 * static_cast<double>(std::max<int64_t>(batch, 1)) / total_ns;
  }
};

struct Sweep {
  std::string model;
  std::vector<std::string> axes;
  std::vector<SweepRow> rows;
};

struct SweepAxis {
  std::string name;
  std::vector<std::string> values;
};

// Every combination, with the last axis changing fastest. Throws an Error if there are too many.
std::vector<std::vector<std::string>> sweep_points(const std::vector<SweepAxis>& axes);

// An Error from `time` goes into the row, so that one point that cannot run does not lose the rest.
SweepRow sweep_row(std::vector<std::string> values, const std::function<runtime::Profile()>& time);

}  // namespace tensim::analysis
