// A ring of equal pages in one core's L1, between one producer and one consumer.
#pragma once

#include <string>

#include "sim/core/token_queue.h"

namespace tensim::sim {

class CircularBuffer {
 public:
  CircularBuffer(LogicalCore core, std::string name, int64_t pages, Bytes page_size)
      : core_(core),
        name_(std::move(name)),
        pages_(pages),
        page_size_(page_size),
        filled_(name_, TokenQueue::Holds::Pages, 0),
        free_(name_, TokenQueue::Holds::FreePages, pages) {}
  CircularBuffer(const CircularBuffer&) = delete;
  CircularBuffer& operator=(const CircularBuffer&) = delete;

  [[nodiscard]] LogicalCore core() const { return core_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int64_t pages() const { return pages_; }
  [[nodiscard]] Bytes page_size() const { return page_size_; }
  [[nodiscard]] int64_t pushed() const { return free_.consumed(); }
  [[nodiscard]] int64_t popped() const { return filled_.consumed(); }

  TokenQueue& filled() { return filled_; }
  TokenQueue& free() { return free_; }

  void push(int64_t count, Cycles time) {
    if (count > free_.available()) fail("pushes", count, free_.available(), "free");
    free_.consume(count);
    filled_.post(count, time);
    if (changes_ != nullptr) [[unlikely]]
      changes_->push_back({time, count});
  }
  void pop(int64_t count, Cycles time) {
    if (count > filled_.available()) fail("pops", count, filled_.available(), "filled");
    filled_.consume(count);
    free_.post(count, time);
    if (changes_ != nullptr) [[unlikely]]
      changes_->push_back({time, -count});
  }

  void record(BufferTimeline& timeline) {
    timeline = {name_, pages_, page_size_, {{Cycles(), filled_.available()}}};
    changes_ = &timeline.levels;
  }

 private:
  [[noreturn]] void fail(const char* action, int64_t count, int64_t available, const char* state) const;

  LogicalCore core_;
  std::string name_;
  int64_t pages_;
  Bytes page_size_;
  TokenQueue filled_;
  TokenQueue free_;
  std::vector<BufferLevel>* changes_ = nullptr;
};

}  // namespace tensim::sim
