// What follows from a convolution's blocks and shards: its loops, who gathers, and its buffers.
#pragma once

#include "kernels/conv/conv2d/op.h"
#include "sim/board/board.h"

namespace tensim::kernels {

// Sizes are in tiles.
struct ConvGeometry {
  ConvGeometry(const DeviceOp& op, const sim::Board& board);

  ConvBlocks blocks;
  MemoryLayout layout;
  bool depthwise;
  int64_t height_blocks;
  int64_t width;
  int64_t slices;            // Of the input's channels.
  int64_t window_steps = 1;  // The blocks of K in each of those.
  int64_t image_row;         // Rows of tiles in a row of the output image.
  int64_t reads_per_pixel = 1;
  Bytes read_size;
  bool multicasts = false;    // Cores take turns to send their tilized channels to the others.
  bool weights_stay = false;  // From one block of pixels to the next.
  bool split_reader = false;  // The weights' RISC gathers half of each block.
  bool packer_accumulates = false;
  DataType gathered_type;
  DataType output_type;
  DataType weight_type;
  DataType partial_type;
  bool has_bias;
  bool gives_rows;

  [[nodiscard]] int64_t k_blocks() const { return window_steps * slices; }
  [[nodiscard]] int64_t act_tiles() const { return blocks.act_block_h * blocks.act_block_w; }
  // Depthwise weights are repeated for each row of the block.
  [[nodiscard]] int64_t weight_rows() const { return depthwise ? ceil_div(act_tiles(), width) : blocks.act_block_w; }
  [[nodiscard]] int64_t weight_tiles() const { return weight_rows() * width; }
  [[nodiscard]] int64_t rows_of(int reader) const;

  // Block-sharded, pixels are gathered into the buffer that receives the multicasts, if the formats match.
  [[nodiscard]] bool gathers_in_place() const {
    return multicasts && layout == MemoryLayout::BlockSharded && gathered_type == output_type;
  }
  [[nodiscard]] int64_t gathered_buffer(int reader) const;
  [[nodiscard]] int64_t multicast_buffer() const {
    return multicasts ? act_tiles() * (blocks.act_double_buffer ? 2 : 1) : 0;
  }
  [[nodiscard]] int64_t weight_buffer() const;
  // None where the sums build up in the output's shard.
  [[nodiscard]] int64_t partial_buffer() const {
    return gives_rows || partial_type != output_type ? blocks.act_block_h * width : 0;
  }
  [[nodiscard]] Bytes buffers() const;
};

inline constexpr Bytes kConvScratch{64};

}  // namespace tensim::kernels
