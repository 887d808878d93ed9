#include "viz/progress_line.h"

#include <fmt/core.h>
#include <unistd.h>

namespace tensim::viz {

void ProgressLine::operator()(size_t done, size_t total) {
  using namespace std::chrono_literals;
  constexpr const char* kEraseLine = "\r\x1b[K";
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  const Clock::time_point now = Clock::now();
  if (start_ == Clock::time_point()) start_ = last_shown_ = now;
  if (done == total) {
    if (on_terminal && last_shown_ != start_) std::fputs(kEraseLine, stderr);
    return;
  }
  if (now - last_shown_ < (on_terminal ? 250ms : 10s)) return;
  last_shown_ = now;
  // fmt::print would throw if standard error were full, and end a run that is going well.
  std::fputs(fmt::format("{}{} {} of {} {} in {} s{}", on_terminal ? kEraseLine : "", verb_, done, total, things_,
                         (now - start_) / 1s, on_terminal ? "" : "\n")
                 .c_str(),
             stderr);
}

}  // namespace tensim::viz
