// Loops over the host's processors. OMP_NUM_THREADS and torch.set_num_threads say how many.
#pragma once

#include <cstdint>
#include <functional>

namespace tensim::kernels {

// Runs task(0) to task(count - 1), in any order. If some throw, one of the exceptions reaches the caller.
void parallel_for(int64_t count, const std::function<void(int64_t)>& task);

// Covers `count` items of `words_each` in ranges that are large enough to be worth a task.
void parallel_chunks(int64_t count, const std::function<void(int64_t first, int64_t end)>& task,
                     int64_t words_each = 1);

}  // namespace tensim::kernels
