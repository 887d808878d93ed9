// Semaphores whose sender waits until they have arrived.
#pragma once

#include "kernels/core/program.h"

namespace tensim::kernels {

// An increment and its atomic barrier. A write of one word stands for the round trip of the acknowledgement.
inline Kernel signal_one(DataMover& core, Semaphore& semaphore, LogicalCore on) {
  core.noc_semaphore_inc(semaphore, on);
  core.noc_async_write(core.l1_of(on), Bytes(4));
  co_await core.noc_async_write_barrier();
}

inline Kernel signal_all(DataMover& core, Semaphore& semaphore, CoreRange receivers) {
  core.noc_semaphore_set_multicast(semaphore, receivers);
  co_await core.noc_async_write_barrier();
}

}  // namespace tensim::kernels
