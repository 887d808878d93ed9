// The compute loop that matmuls and convolutions share: one block of output, built up over blocks of K.
#pragma once

#include "kernels/core/passes.h"
#include "kernels/matmul/subblock.h"

namespace tensim::kernels {

struct BlockCompute {
  int64_t height = 1;
  int64_t width = 1;
  int64_t depth = 1;
  int64_t k_blocks = 1;
  Subblock subblock;
  int64_t padded_columns = 0;       // At the end of `width`. They are packed, but not multiplied.
  bool packer_accumulates = false;  // Partial sums are added up in L1, instead of being reloaded into Dst.
  Cycles activation;
  bool packer_activates = false;  // The pack thread drives the SFPU, so math goes on with the next subblock.
  Cycles pack_setup;              // Before each subblock of the last block of K, to change the packer's format.
  Cycles hidden_init;             // The part of a reload's init calls that runs while the unit before is still at work.
  Cycles pack_drain;              // From the packer's last tile of a subblock until others see the push.

  CircularBuffer* in0 = nullptr;
  CircularBuffer* transposed_in0 = nullptr;  // If there is one, each block of in0 is first transposed into it.
  CircularBuffer* in1 = nullptr;
  CircularBuffer* bias = nullptr;
  CircularBuffer* partials = nullptr;
  CircularBuffer* out = nullptr;

  // Makes the buffer of partial sums, in the output's storage if their formats match.
  void add_partials(Program& program, LogicalCore core);

  // Waits for a block of each operand, multiplies them and pops them.
  Kernel multiply(ComputeEngine& core, int64_t k_block) const;
  // After the last block of K. Leaves the bias in its buffer.
  Kernel add_bias(ComputeEngine& core) const;

  // `blocks` whole output blocks. The bias is popped after each, or kept for all.
  Kernel run(ComputeEngine& core, int64_t blocks, bool keep_bias) const;

  // Between a subblock's math and its packing.
  void finish_subblock(ComputeEngine& core, Cycles sfpu, Cycles setup) const;
};

}  // namespace tensim::kernels
