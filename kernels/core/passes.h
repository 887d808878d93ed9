// The loops that compute kernels are made of. Each takes tiles from L1, through Dst, and back to L1.
#pragma once

#include "kernels/core/program.h"

namespace tensim::kernels {

enum class TileOp : uint8_t { Copy, Transpose, Add, Multiply, AddBroadcast, MultiplyBroadcast };

// What a pass does with an operand's buffer.
enum class Use : uint8_t {
  Consume,  // Takes a tile for each step, and pops it.
  Keep,     // Takes a tile for each step, and leaves it for a later pass.
  Hold,     // Uses what is at the front for every step, and leaves it.
};

struct Pass {
  TileOp op = TileOp::Copy;
  CircularBuffer* a = nullptr;
  Use a_use = Use::Consume;
  CircularBuffer* b = nullptr;
  Use b_use = Use::Hold;
  Cycles sfpu{};  // For each tile, after the op.
  CircularBuffer* out = nullptr;
  Cycles step{};  // Software for each block, beyond its calls.
};

// `block` tiles go through Dst at a time.
Kernel run_pass(ComputeEngine& core, Pass pass, int64_t tiles, int64_t block);

struct Reduction {
  sim::ReduceOp op = sim::ReduceOp::Sum;
  sim::ReduceAxis axis = sim::ReduceAxis::Width;
  CircularBuffer* in = nullptr;
  Use use = Use::Consume;
  Cycles sfpu{};  // On the result.
  CircularBuffer* out = nullptr;
};

// Reduces `tiles` to one, waiting for `block` of them at a time.
Kernel run_reduction(ComputeEngine& core, Reduction reduction, int64_t tiles, int64_t block);

// Each converts `rows` rows of tiles, `width` tiles wide. The row-major side counts pages of a tile's size too.
struct LayoutPass {
  CircularBuffer& in;
  CircularBuffer& out;
  int64_t rows = 1;
  int64_t width = 1;
  int64_t dst_tiles = 1;
};
Kernel tilize_rows(ComputeEngine& core, LayoutPass pass);
Kernel untilize_rows(ComputeEngine& core, LayoutPass pass);

// The compute config of ops that take none: 32-bit Dst only for 32-bit tensors.
ComputeConfig compute_for_formats(const DeviceOp& op);

}  // namespace tensim::kernels
