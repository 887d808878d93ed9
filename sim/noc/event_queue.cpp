#include "sim/noc/event_queue.h"

namespace tensim::sim {

std::optional<Cycles> EventQueue::skip_to_next() {
  const int64_t wheel_end = current_ + kSlots;
  if (!advance(distant_.empty() ? wheel_end : std::min(wheel_end, distant_.top().slot))) {
    if (distant_.empty()) return std::nullopt;
    current_ = distant_.top().slot;
  }
  for (; !distant_.empty() && distant_.top().slot - current_ < kSlots; distant_.pop()) {
    insert(*distant_.top().event, distant_.top().slot);
  }
  return Cycles(static_cast<double>(current_) * kSlotCycles);
}

}  // namespace tensim::sim
