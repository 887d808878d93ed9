#include "kernels/values/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>

#include "base/units.h"

// What GCC makes of `#pragma omp parallel`. oneDNN and PyTorch use libgomp, and Clang's pragmas would start a second
// pool of threads that spins against theirs.
extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);

namespace tensim::kernels {
namespace {

struct Loop {
  int64_t count;
  const std::function<void(int64_t)>* task;
  std::atomic<int64_t> next;
  std::atomic_flag failed;
  std::exception_ptr failure;
};

void work(void* data) {
  Loop& loop = *static_cast<Loop*>(data);
  try {
    for (int64_t index = loop.next++; index < loop.count; index = loop.next++) (*loop.task)(index);
  } catch (...) {
    loop.next = loop.count;
    if (!loop.failed.test_and_set()) loop.failure = std::current_exception();
  }
}

}  // namespace

void parallel_for(int64_t count, const std::function<void(int64_t)>& task) {
  if (count == 1) {
    task(0);
    return;
  }
  Loop loop{count, &task};
  GOMP_parallel(work, &loop, 0, 0);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void parallel_chunks(int64_t count, const std::function<void(int64_t, int64_t)>& task, int64_t words_each) {
  constexpr int64_t kWordsInTask = 16384;
  const int64_t items = ceil_div(kWordsInTask, words_each);
  parallel_for(ceil_div(count, items),
               [&](int64_t index) { task(index * items, std::min(count, (index + 1) * items)); });
}

}  // namespace tensim::kernels
