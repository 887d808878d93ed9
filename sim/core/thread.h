// A kernel's thread of control, and the clocks that it runs on.
//
// Each processor keeps its own time and runs ahead until it needs something that has not been produced yet. Whatever
// it waits for carries the time at which it became true, so the order in which threads are resumed changes nothing.
#pragma once

#include <coroutine>
#include <string_view>
#include <vector>

#include "sim/core/kernel.h"
#include "sim/statistics/recorders.h"

namespace tensim::sim {

// One processor's time, and what it was spent on.
class Clock {
 public:
  using Cause = Cycles TimeSplit::*;
  static constexpr Cause kInput = &TimeSplit::waiting_for_input;
  static constexpr Cause kSpace = &TimeSplit::waiting_for_space;
  static constexpr Cause kNoc = &TimeSplit::waiting_for_noc;

  explicit Clock(Cycles start) : split_{.start = start, .end = start} {}

  [[nodiscard]] Cycles now() const { return split_.end; }
  void spend(Cycles time) { split_.end += time; }
  // `name` is that of a buffer or a semaphore.
  void wait_until(Cycles time, Cause cause, const std::string* name = nullptr) {
    if (recorder_ != nullptr) [[unlikely]]
      recorder_->wait(split_.end, time, waiting(cause, name), name);
    const Cycles later = std::max(time, split_.end);
    split_.*cause += later - split_.end;
    split_.end = later;
  }

  [[nodiscard]] TimeSplit split() const {
    TimeSplit split = split_;
    split.busy = split.end - split.start - split.waiting_for_input - split.waiting_for_space - split.waiting_for_noc;
    return split;
  }

  void record(const LaneRecorder& recorder) { recorder_ = &recorder; }

 private:
  static Waiting waiting(Cause cause, const std::string* name) {
    if (cause == kNoc) return name != nullptr ? Waiting::Semaphore : Waiting::Barrier;
    return cause == kInput ? Waiting::Input : Waiting::Space;
  }

  TimeSplit split_;
  const LaneRecorder* recorder_ = nullptr;
};

class TokenQueue;

class Thread {
 public:
  using ReadyList = std::vector<Thread*>;

  explicit Thread(ReadyList& ready) : ready_(ready) {}

  void start(Kernel kernel) {
    kernel_ = std::move(kernel);
    next_ = kernel_.handle();
    wake();
  }
  void suspend(std::coroutine_handle<> next, const TokenQueue* awaited) {
    next_ = next;
    awaited_ = awaited;
  }
  void wake() { ready_.push_back(this); }
  void resume() { next_.resume(); }

  [[nodiscard]] bool started() const { return static_cast<bool>(next_); }
  [[nodiscard]] bool finished() const { return kernel_.handle().done(); }
  // What a blocked thread waits for. Null in a NoC barrier.
  [[nodiscard]] const TokenQueue* awaited() const { return awaited_; }

 private:
  ReadyList& ready_;
  Kernel kernel_;
  std::coroutine_handle<> next_;
  const TokenQueue* awaited_ = nullptr;
};

// Counts a processor's transfers in flight, for a barrier to wait on.
struct Completion {
  int64_t pending = 0;
  Cycles time;
  Thread* waiter = nullptr;
  int64_t awaited = 0;  // How few must be pending to wake it.

  void complete(Cycles at) {
    time = std::max(time, at);
    if (--pending == awaited && waiter != nullptr) std::exchange(waiter, nullptr)->wake();
  }
};

}  // namespace tensim::sim
