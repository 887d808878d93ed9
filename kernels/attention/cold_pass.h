// Compute kernels that are a chain of short passes, each of which waits for the one before.
#pragma once

#include "kernels/core/passes.h"

namespace tensim::kernels {

// Each pass is inlined code of its own, which the first run has to fetch from L1.
inline Cycles fetch_time(const Program& program, bool cold) { return cold ? program.step("cold_pass") : Cycles(); }

inline Kernel run_cold_pass(ComputeEngine& core, Cycles fetch, Pass pass, int64_t tiles, int64_t block) {
  if (fetch > Cycles()) {
    co_await core.cb_wait_front(*pass.a, std::min(tiles, block));
    core.spend(fetch);
  }
  co_await run_pass(core, pass, tiles, block);
}

}  // namespace tensim::kernels
