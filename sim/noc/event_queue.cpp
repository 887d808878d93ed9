#include "sim/noc/event_queue.h"

namespace tensim::sim {

std::optional<Cycles> EventQueue::next_time() const {
  const int64_t wheel_end = current_ + kSlots;
  int64_t slot = first_occupied(wheel_end);
  if (!distant_.empty()) {
    slot = slot < wheel_end ? std::min(slot, distant_.top().slot) : distant_.top().slot;
  } else if (slot >= wheel_end) {
    return std::nullopt;
  }
  return Cycles(static_cast<double>(slot) * kSlotCycles);
}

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
