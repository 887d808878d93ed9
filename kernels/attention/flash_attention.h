// The compute loop of both SDPA kernels: a chunk of queries against chunks of keys, with a running max and sum.
#pragma once

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {

struct FlashAttention {
  // Sizes are in tiles.
  FlashAttention(Program& program, LogicalCore core, int64_t q_rows, int64_t k_rows, bool masks, bool approximate_exp);

  Program& program;
  int64_t q_rows;
  int64_t k_rows;
  int64_t key_width;
  int64_t value_width;
  Cycles exp;
  CircularBuffer* q;
  CircularBuffer* k;
  CircularBuffer* v;
  CircularBuffer* mask = nullptr;
  CircularBuffer* scores;
  CircularBuffer* statistic;
  CircularBuffer* sum;  // Of the values so far.
  CircularBuffer* out;

  // Reads `tiles` pages, with a barrier now and then so that all `cores` together do not flood the NoC.
  Kernel read(DataMover& core, TensorPages& tensor, CircularBuffer& buffer, int64_t first, int64_t tiles,
              int64_t cores) const;

  // The writer makes a causal mask, from tiles that it has filled once.
  Kernel make_mask(DataMover& core) const;

  Kernel attend(ComputeEngine& core, bool first, bool masked) const;
  // Folds in what an earlier chunk, or another core, found.
  Kernel rescale(ComputeEngine& core) const;
  Kernel finish(ComputeEngine& core) const;

 private:
  Kernel multiply(ComputeEngine& core, CircularBuffer& in0, CircularBuffer& in1, CircularBuffer& to, int64_t width,
                  int64_t depth) const;
};

}  // namespace tensim::kernels
