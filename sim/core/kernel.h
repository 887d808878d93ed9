// Kernel: the coroutine type of everything that runs on a core. One kernel may co_await another, as a subroutine.
#pragma once

#include <array>
#include <coroutine>
#include <cstddef>
#include <new>
#include <utility>

namespace tensim::sim {

// Kernels call each other for every block, so their frames are used again.
class FramePool {
 public:
  FramePool() = default;
  FramePool(const FramePool&) = delete;
  FramePool& operator=(const FramePool&) = delete;
  ~FramePool() {
    for (Frame*& list : free_) {
      while (list != nullptr) ::operator delete(std::exchange(list, list->next));
    }
  }

  static FramePool& of_thread() {
    thread_local FramePool pool;
    return pool;
  }
  void* take(size_t size) {
    const size_t kind = size / kStep;
    if (kind >= free_.size() || free_[kind] == nullptr) return ::operator new((kind + 1) * kStep);
    return std::exchange(free_[kind], free_[kind]->next);
  }
  void give_back(void* frame, size_t size) {
    if (size / kStep >= free_.size()) {
      ::operator delete(frame);
      return;
    }
    free_[size / kStep] = new (frame) Frame{free_[size / kStep]};
  }

 private:
  struct Frame {
    Frame* next;
  };
  static constexpr size_t kStep = 64;
  std::array<Frame*, 64> free_{};
};

class [[nodiscard]] Kernel {
 public:
  // NOLINTBEGIN(readability-convert-member-functions-to-static, readability-identifier-naming): the language's names.
  struct promise_type {
    std::coroutine_handle<> caller = std::noop_coroutine();

    struct ReturnToCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().caller;
      }
    };

    // NOLINTNEXTLINE(misc-new-delete-overloads): its match is the sized one.
    static void* operator new(size_t size) { return FramePool::of_thread().take(size); }
    static void operator delete(void* frame, size_t size) { FramePool::of_thread().give_back(frame, size); }

    Kernel get_return_object() { return Kernel(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ReturnToCaller final_suspend() noexcept { return {}; }
    void return_void() {}
    [[noreturn]] void unhandled_exception() { throw; }
  };
  // NOLINTEND(readability-convert-member-functions-to-static, readability-identifier-naming)

  Kernel() = default;
  Kernel(Kernel&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Kernel& operator=(Kernel&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Kernel() {
    if (handle_) handle_.destroy();
  }

  [[nodiscard]] std::coroutine_handle<> handle() const { return handle_; }

  static bool await_ready() { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) {
    handle_.promise().caller = caller;
    return handle_;
  }
  static void await_resume() {}

 private:
  explicit Kernel(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

}  // namespace tensim::sim
