// The compute kernel of prefill attention, in its two forms, and the buffers around it.
#pragma once

#include <span>

#include "kernels/attention/sdpa/chunks.h"
#include "kernels/core/program.h"

namespace tensim::kernels {

struct PrefillBuffers {
  // With room for `queries` chunks of them.
  PrefillBuffers(Program& program, LogicalCore core, const PrefillChunks& chunks, int64_t queries);

  CircularBuffer* q;
  CircularBuffer* k;
  CircularBuffer* v;
  CircularBuffer* constants;
  CircularBuffer* out;
  CircularBuffer* mask = nullptr;
  CircularBuffer* sink = nullptr;
  // Only compute uses these. Each of the last three has the last step's half and this one's.
  CircularBuffer* scores;
  CircularBuffer* correction;
  CircularBuffer* max;
  CircularBuffer* sum;
  CircularBuffer* partial;
};

Kernel compute_prefill(ComputeEngine& core, Program& program, const PrefillChunks& chunks,
                       const PrefillBuffers& buffers, std::span<const PrefillChunks::Visit> visits);

}  // namespace tensim::kernels
