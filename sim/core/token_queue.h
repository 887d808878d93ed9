// A count that only grows, and remembers when it did. Circular buffers and semaphores are made of these.
#pragma once

#include <string>
#include <vector>

#include "sim/core/thread.h"

namespace tensim::sim {

class TokenQueue {
 public:
  enum class Holds : uint8_t { Pages, FreePages, Signals };

  TokenQueue(const std::string& name, Holds holds, int64_t initial)
      : posted_(initial), seen_(initial), name_(&name), holds_(holds) {}

  void post(int64_t count, Cycles time) {
    posted_ += count;
    arrivals_.push_back({posted_, time});
    if (waiter_ != nullptr && posted_ >= wanted_) std::exchange(waiter_, nullptr)->wake();
  }
  void consume(int64_t count) { consumed_ += count; }
  [[nodiscard]] int64_t available() const { return posted_ - consumed_; }
  [[nodiscard]] int64_t consumed() const { return consumed_; }

  // Waits until `count` tokens are there, and moves `clock` on to when they were.
  struct Awaiter {
    TokenQueue& queue;
    int64_t count;
    Thread& thread;
    Clock& clock;
    Clock::Cause cause;
    Cycles call_cost;
    bool consumes = false;

    [[nodiscard]] bool await_ready() const { return queue.available() >= count; }
    void await_suspend(std::coroutine_handle<> next) const {
      queue.waiter_ = &thread;
      queue.wanted_ = queue.consumed_ + count;
      thread.suspend(next, &queue);
    }
    void await_resume() const {
      clock.wait_until(queue.time_of(count), cause, queue.name_);
      clock.spend(call_cost);
      if (consumes) queue.consume(count);
    }
  };

  // For a deadlock report: "4 pages in buffer in0, which has 1".
  [[nodiscard]] std::string describe_wait() const;

 private:
  struct Arrival {
    int64_t total;
    Cycles time;
  };

  // Arrivals that have been waited for once are in the waiter's past, so they are dropped.
  Cycles time_of(int64_t count) {
    if (seen_ >= consumed_ + count) return seen_time_;
    do {
      seen_ = arrivals_[first_unseen_].total;
      seen_time_ = std::max(seen_time_, arrivals_[first_unseen_].time);
      ++first_unseen_;
    } while (seen_ < consumed_ + count);
    if (first_unseen_ == arrivals_.size()) {
      arrivals_.clear();
      first_unseen_ = 0;
    } else if (first_unseen_ >= kKeptArrivals && 2 * first_unseen_ >= arrivals_.size()) {
      drop_seen();
    }
    return seen_time_;
  }
  void drop_seen();

  static constexpr size_t kKeptArrivals = 8;

  int64_t posted_;
  int64_t consumed_ = 0;
  int64_t seen_;
  Cycles seen_time_;
  std::vector<Arrival> arrivals_;
  size_t first_unseen_ = 0;
  Thread* waiter_ = nullptr;
  int64_t wanted_ = 0;
  const std::string* name_;
  Holds holds_;
};

}  // namespace tensim::sim
