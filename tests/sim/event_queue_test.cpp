#include "sim/noc/event_queue.h"

#include <gtest/gtest.h>

#include <memory>
#include <random>

namespace tensim::sim {
namespace {

TEST(EventQueue, EventsNearAndFarComeOutInOrderOfTime) {
  std::minstd_rand random(7);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  const auto queue = std::make_unique<EventQueue>();
  std::vector<Event> events(500);
  const auto delay = [&] { return Cycles(2 * (random() % (1U << (random() % 22)))); };
  for (Event& event : events) queue->schedule(event, delay());

  constexpr int kRescheduled = 20'000;
  int taken = 0;
  Cycles last;
  while (const std::optional<Cycles> now = queue->next_time()) {
    ASSERT_EQ(queue->skip_to_next(), now);
    while (Event* event = queue->take_before(*now + EventQueue::kLongestStep)) {
      ASSERT_GE(event->time, last);
      last = event->time;
      if (++taken <= kRescheduled) queue->schedule(*event, last + delay());
    }
  }
  EXPECT_EQ(taken, kRescheduled + std::ssize(events));
}

}  // namespace
}  // namespace tensim::sim
