// How TTNN shards a convolution and cuts it into blocks.
#pragma once

#include "kernels/conv/conv2d/op.h"
#include "kernels/conv/window_call.h"

namespace tensim::kernels {

// The device ops for an image in shards.
struct ShardedConv {
  std::optional<DeviceOp> halo;  // Width shards without padding need none.
  DeviceOp conv;
};

// Each function takes the window of the whole image, or of a slice.
struct ConvSharding {
  const Call& call;
  const sim::Board& board;
  ConvOptions options;
  TensorSpec image;  // After any folding. Its pixels and its memory do not matter.
  GridSize grid = board.grid;
  bool allows_depthwise = true;

  [[nodiscard]] const Conv2d& params() const { return *call.as<Conv2d>(); }
  [[nodiscard]] bool is_matmul(const Window& window) const;
  // Such a convolution multiplies tile by tile, and only in height shards.
  [[nodiscard]] bool is_depthwise_1d(const Window& window) const;

  // The one that is asked for, or else the one that needs least L1.
  [[nodiscard]] MemoryLayout scheme(const Window& window) const;
  [[nodiscard]] WindowCores input_cores(const Window& window, MemoryLayout layout) const;
  [[nodiscard]] TensorSpec input_shards(const Window& window, const WindowCores& cores) const;
  // A slice is read into rows, whatever the image's layout.
  [[nodiscard]] TensorSpec slice_shards(const Window& window) const;
  [[nodiscard]] TensorSpec output_shards(const Window& window, const WindowCores& input) const;

  [[nodiscard]] ConvBlocks blocks(const Window& window, const TensorSpec& shards, const TensorSpec& output) const;
  [[nodiscard]] ShardedConv ops(const Window& window, const TensorSpec& shards) const;
  // The larger of the halo's need and the convolution's.
  [[nodiscard]] Bytes l1_need(const Window& window, const TensorSpec& shards) const;
};

}  // namespace tensim::kernels
