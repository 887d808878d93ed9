// The compute kernel of pooling and grid sample: a few rows of channels in, one row out.
#pragma once

#include "kernels/core/program.h"

namespace tensim::kernels {

struct PixelReduction {
  int64_t pixels = 1;
  int64_t window = 1;  // Rows that make one output pixel.
  int64_t channels = 1;
  sim::ReduceOp op = sim::ReduceOp::Max;
  Cycles sfpu{};                        // For each tile of channels.
  std::array<CircularBuffer*, 2> in{};  // A page is one chunk. With two buffers, pixels alternate between them.
  CircularBuffer* rows = nullptr;       // A page for each pixel.
  CircularBuffer* tiles = nullptr;      // If the output is tiled: every 32 pixels are tilized into it.

  // Channels go through Dst in groups of tiles, and a large window in chunks of 32 rows.
  [[nodiscard]] int64_t width() const { return ceil_div(channels, kTileSide); }
  [[nodiscard]] int64_t group_tiles() const { return op == sim::ReduceOp::Sum && chunks() > 1 ? 4 : 8; }
  [[nodiscard]] int64_t groups() const { return ceil_div(width(), group_tiles()); }
  [[nodiscard]] int64_t chunks() const { return ceil_div(window, kTileSide); }
  [[nodiscard]] Bytes chunk_size() const {
    return Bytes(2) * (std::min(window, kTileSide) * std::min(width(), group_tiles()) * kTileSide);
  }

  Kernel run(ComputeEngine& core, const Program& program) const;
};

}  // namespace tensim::kernels
