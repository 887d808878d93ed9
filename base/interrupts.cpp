#include "base/interrupts.h"

#include <unistd.h>

#include <chrono>

namespace tensim {
namespace {

void (*host_check)() = nullptr;
pid_t host = 0;  // A forked worker must not call into it.

}  // namespace

void set_interrupt_check(void (*check)()) {
  host_check = check;
  host = getpid();
}

void stop_if_interrupted() {
  if (host_check == nullptr) return;
  thread_local std::chrono::steady_clock::time_point next;
  const auto now = std::chrono::steady_clock::now();
  if (now < next) return;
  next = now + std::chrono::milliseconds(20);
  if (gettid() == host) host_check();
}

}  // namespace tensim
