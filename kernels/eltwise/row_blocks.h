// Elementwise ops on row-major tensors: rows go through the compute kernel in blocks of a tile's size, untilized.
#pragma once

#include "kernels/eltwise/operands.h"

namespace tensim::kernels {

// A block is some short rows, or one long row. The work's unit is a chunk: as much of a block as a tile holds.
struct RowMajorBlocks {
  static constexpr int64_t kChunk = kTileSide * kTileSide;  // In elements.

  int64_t matrices = 1;
  int64_t height = 1;  // No block crosses from one matrix to the next.
  int64_t width = 1;
  int64_t rows = 1;  // Of a block.

  [[nodiscard]] int64_t count() const { return matrices * ceil_div(height, rows); }
  [[nodiscard]] int64_t chunks() const { return ceil_div(width, kChunk); }
  [[nodiscard]] Range units_of(Range blocks) const { return {blocks.first * chunks(), blocks.count * chunks()}; }
  [[nodiscard]] Range rows_of(int64_t unit) const;
  [[nodiscard]] Range columns_of(int64_t unit) const { return Range{unit % chunks() * kChunk, kChunk}.clipped(width); }
};

struct RowStream {
  RowMajorBlocks blocks;
  Range units;
  Cycles setup;
};

// Each operand's chunk has a barrier of its own.
Kernel read_row_blocks(DataMover& core, const Program& program, std::vector<Operand> operands, RowStream stream);
Kernel write_row_blocks(DataMover& core, TensorPages& tensor, CircularBuffer& buffer, RowStream stream,
                        bool awaits_each);

}  // namespace tensim::kernels
