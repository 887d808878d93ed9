// The device's command queue: one thread that runs executions in order, while their callers go on.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace tensim::runtime::pjrt {

class Queue {
 public:
  // It is never destroyed, because a client may use it until the process ends.
  static Queue& of_device();

  // Waits while the queue is full, so that a loop of calls cannot fill the memory. The task must not throw.
  void add(std::function<void()> task);
  void drain();

 private:
  [[noreturn]] void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;  // The first is running.
  bool started_ = false;
};

}  // namespace tensim::runtime::pjrt
