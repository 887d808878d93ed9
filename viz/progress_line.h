// Progress on standard error, for runs long enough that someone wonders.
#pragma once

#include <chrono>
#include <cstddef>

namespace tensim::viz {

// A Progress. A terminal gets one line that is rewritten and then erased; a log gets a line now and then.
class ProgressLine {
 public:
  explicit ProgressLine(const char* verb = "Simulated", const char* things = "distinct ops")
      : verb_(verb), things_(things) {}

  void operator()(size_t done, size_t total);

 private:
  using Clock = std::chrono::steady_clock;

  const char* verb_;
  const char* things_;
  Clock::time_point start_;  // Of the first call: a model's import may have taken long before it.
  Clock::time_point last_shown_;
};

}  // namespace tensim::viz
