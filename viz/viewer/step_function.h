// A value that changes at given times. Its mean over any span takes one search, so drawing it costs by the pixel.
#pragma once

#include <algorithm>
#include <vector>

namespace tensim::viz {

class StepFunction {
 public:
  // It is 0 until the first change. Changes come in order of time.
  void set(double time, double value) {
    if (!changes_.empty()) time = std::max(time, changes_.back().time);
    changes_.push_back({time, value, changes_.empty() ? 0 : changes_.back().integral_at(time)});
  }
  void pulse(double start, double end) {
    set(start, 1);
    set(end, 0);
  }

  [[nodiscard]] double at(double time) const { return before(time).value; }
  [[nodiscard]] double mean(double start, double end) const {
    return (before(end).integral_at(end) - before(start).integral_at(start)) / (end - start);
  }

 private:
  struct Change {
    double time = 0;
    double value = 0;
    double integral = 0;

    [[nodiscard]] double integral_at(double later) const { return integral + value * (later - time); }
  };

  [[nodiscard]] Change before(double time) const {
    const auto after = std::ranges::upper_bound(changes_, time, {}, &Change::time);
    return after == changes_.begin() ? Change() : *(after - 1);
  }

  std::vector<Change> changes_;
};

}  // namespace tensim::viz
