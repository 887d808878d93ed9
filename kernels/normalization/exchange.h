// How cores that each hold part of a group arrive at one mean or variance.
#pragma once

#include "kernels/core/program.h"

namespace tensim::kernels {

// One core's end of it. Compute pushes to `partial` and later finds the result in `global`. In between, the leader's
// compute turns `gathered` into `combined`.
struct Exchange {
  const std::vector<LogicalCore>* cores = nullptr;  // The first leads.
  Semaphore* arrived = nullptr;
  Semaphore* published = nullptr;
  bool leads = false;
  CircularBuffer* partial = nullptr;
  CircularBuffer* gathered = nullptr;
  CircularBuffer* combined = nullptr;
  CircularBuffer* global = nullptr;

  // `tiles` values are exchanged at a time.
  static Exchange on(Program& program, LogicalCore core, const std::vector<LogicalCore>& cores, Semaphore& arrived,
                     Semaphore& published, int64_t tiles);

  [[nodiscard]] bool alone() const { return cores->size() == 1; }

  // Of a scalar: the leader reads each core's value behind a barrier of its own.
  Kernel move_scalar(DataMover& core) const;
  // `summed` gathered tiles make each of `tiles` results.
  Kernel combine(ComputeEngine& core, int64_t tiles, int64_t summed, Cycles sfpu) const;

 private:
  Kernel follow(DataMover& core, int64_t tiles) const;
  Kernel publish(DataMover& core, int64_t tiles, Bytes size) const;
};

}  // namespace tensim::kernels
