// Kernel: the coroutine type of everything that runs on a core. One kernel may co_await another, as a subroutine.
#pragma once

#include <coroutine>
#include <cstddef>
#include <utility>

namespace tensim::sim {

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
