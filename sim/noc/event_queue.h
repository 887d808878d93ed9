// The chip's pending events in time order, as a timing wheel: constant time to add or take one.
#pragma once

#include <array>
#include <bit>
#include <optional>
#include <queue>
#include <vector>

#include "base/units.h"

namespace tensim::sim {

struct Event {
  Event* next = nullptr;
  Cycles time;
  int16_t chip = 0;  // Whose NoC carries it. Negative for an Alarm.
};

// Events within one slot of two cycles come out in the order that they went in.
class EventQueue {
 public:
  void schedule(Event& event, Cycles time) {
    event.time = time;
    const int64_t slot = std::max(slot_of(time), current_);
    if (slot - current_ >= kSlots) {
      distant_.push({slot, ++sequence_, &event});
      return;
    }
    insert(event, slot);
  }

  // The next event before `limit`, or null. No call may look more than `kLongestStep` further than the last.
  Event* take_before(Cycles limit) {
    if (last_[current_ % kSlots] == nullptr && !advance(slot_of(limit))) return nullptr;
    const int64_t index = current_ % kSlots;
    Event* const last = last_[index];
    Event* const first = last->next;
    last->next = first->next;
    if (first == last) {
      last_[index] = nullptr;
      occupied_[index / 64] &= ~(uint64_t{1} << (index % 64));
    }
    return first;
  }

  // The start of the next event's slot.
  [[nodiscard]] std::optional<Cycles> next_time() const;
  // Moves the wheel on to the next event, and gives its time.
  std::optional<Cycles> skip_to_next();

  static constexpr double kSlotCycles = 2;
  static constexpr Cycles kLongestStep{2048};

 private:
  static constexpr int64_t kSlots = 4096;

  struct Distant {
    int64_t slot;
    int64_t sequence;
    Event* event;
    bool operator<(const Distant& other) const {
      return slot != other.slot ? slot > other.slot : sequence > other.sequence;
    }
  };

  static int64_t slot_of(Cycles time) { return static_cast<int64_t>(time.count / kSlotCycles); }

  // Each slot is a circular list, held by its last event.
  void insert(Event& event, int64_t slot) {
    const auto index = static_cast<uint64_t>(slot) % kSlots;
    Event* const last = last_[index] != nullptr ? last_[index] : &event;
    event.next = &event;
    std::swap(event.next, last->next);
    last_[index] = &event;
    occupied_[index / 64] |= uint64_t{1} << (index % 64);
  }

  // `end` or later if there is none before `end`.
  [[nodiscard]] int64_t first_occupied(int64_t end) const {
    for (int64_t slot = current_; slot < end; slot += 64 - slot % 64) {
      const uint64_t ahead = occupied_[slot % kSlots / 64] >> (slot % 64);
      if (ahead != 0) return slot + std::countr_zero(ahead);
    }
    return end;
  }

  // Moves to the first occupied slot before `end`, if there is one.
  bool advance(int64_t end) {
    const int64_t slot = first_occupied(end);
    if (slot >= end) return false;
    current_ = slot;
    return true;
  }

  int64_t current_ = 0;
  int64_t sequence_ = 0;
  std::array<uint64_t, kSlots / 64> occupied_{};
  std::array<Event*, kSlots> last_{};
  std::priority_queue<Distant> distant_;
};

}  // namespace tensim::sim
