#include "sim/core/token_queue.h"

#include <fmt/core.h>

namespace tensim::sim {

void TokenQueue::drop_seen() {
  arrivals_.erase(arrivals_.begin(), arrivals_.begin() + static_cast<std::ptrdiff_t>(first_unseen_));
  first_unseen_ = 0;
}

std::string TokenQueue::describe_wait() const {
  const int64_t count = wanted_ - consumed_;
  if (holds_ == Holds::Signals) {
    return fmt::format("semaphore '{}' to reach {}; it is at {}", *name_, count, available());
  }
  return fmt::format("{} {}page{} in buffer '{}', which has {}", count, holds_ == Holds::FreePages ? "free " : "",
                     count == 1 ? "" : "s", *name_, available());
}

}  // namespace tensim::sim
