#include "runtime/pjrt/queue.h"

#include <thread>
#include <utility>

namespace tensim::runtime::pjrt {

Queue& Queue::of_device() {
  static auto* const queue = new Queue;
  return *queue;
}

void Queue::add(std::function<void()> task) {
  constexpr size_t kDepth = 16;
  std::unique_lock lock(mutex_);
  if (!started_) std::thread([this] { serve(); }).detach();
  started_ = true;
  changed_.wait(lock, [&] { return tasks_.size() < kDepth; });
  tasks_.push_back(std::move(task));
  changed_.notify_all();
}

void Queue::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return tasks_.empty(); });
}

void Queue::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return !tasks_.empty(); });
    std::function<void()> task = std::move(tasks_.front());
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
    tasks_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace tensim::runtime::pjrt
