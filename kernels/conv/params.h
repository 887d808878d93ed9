// Parameters of convolution, pooling and the ops around them. Images are NHWC, flattened to [1, 1, N*H*W, C].
#pragma once

#include "kernels/eltwise/params.h"

namespace tensim::kernels {

// A sliding window along one axis.
struct WindowAxis {
  int64_t input = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;  // Includes what ceil_mode adds.

  [[nodiscard]] int64_t padded_input() const { return pad_before + input + pad_after; }
  [[nodiscard]] int64_t span() const { return (kernel - 1) * dilation + 1; }
  [[nodiscard]] int64_t output() const { return (padded_input() - span()) / stride + 1; }
  bool operator==(const WindowAxis&) const = default;
};
BOOST_DESCRIBE_STRUCT(WindowAxis, (), (input, kernel, stride, dilation, pad_before, pad_after))

struct Window {
  int64_t batch = 1;
  WindowAxis height;
  WindowAxis width;

  [[nodiscard]] int64_t input_pixels() const { return batch * height.input * width.input; }
  [[nodiscard]] int64_t output_pixels() const { return batch * height.output() * width.output(); }
  // Such a convolution is a matmul.
  [[nodiscard]] bool is_pointwise() const {
    return height.kernel * width.kernel * height.stride * width.stride == 1 && output_pixels() == input_pixels();
  }
  bool operator==(const Window&) const = default;
};
BOOST_DESCRIBE_STRUCT(Window, (), (batch, height, width))

// Sizes are in tiles.
struct ConvBlocks {
  int64_t act_block_h = 1;
  int64_t act_block_w = 1;
  int64_t out_subblock_h = 1;
  int64_t out_subblock_w = 1;
  bool act_double_buffer = false;
  bool weights_double_buffer = false;
  bool full_inner_dim = false;
  std::optional<bool> split_reader;  // Unset: as TTNN chooses.
  bool operator==(const ConvBlocks&) const = default;
};
BOOST_DESCRIBE_STRUCT(ConvBlocks, (),
                      (act_block_h, act_block_w, out_subblock_h, out_subblock_w, act_double_buffer,
                       weights_double_buffer, full_inner_dim, split_reader))

// What a caller of conv2d may set in its config. The sharding is that of the call's output.
struct ConvTuning {
  int64_t act_block_h = 1;  // In tiles.
  int64_t buffers = 1;      // For activations and for weights: 1 or 2.
  bool operator==(const ConvTuning&) const = default;
};
BOOST_DESCRIBE_STRUCT(ConvTuning, (), (act_block_h, buffers))

// Inputs: image, weights as from conv_weight_shape, and optionally a bias [1, 1, 1, C out].
// Without `blocks` this is the TTNN call. With them it is the device op, whose image is a Halo's output.
// A transposed convolution is the stride-1 convolution of its zero-stuffed input, which `window` then describes.
struct Conv2d {
  Window window;
  int64_t groups = 1;
  std::optional<Activation> activation;
  std::optional<ConvBlocks> blocks;
  std::optional<ConvTuning> tuning;
  bool operator==(const Conv2d&) const = default;
};
BOOST_DESCRIBE_STRUCT(Conv2d, (), (window, groups, activation, blocks, tuning))

// Row-major images pad their channels to a multiple of this.
inline constexpr int64_t kChannelAlignment = 8;

// Weights as TTNN prepares them: a matrix with each window row padded to whole tiles, and groups made dense.
inline Shape conv_weight_shape(const Window& window, int64_t in_channels, int64_t out_channels) {
  const int64_t window_row = window.width.kernel * round_up(in_channels, kChannelAlignment);
  return {1, 1, window.height.kernel * round_up(window_row, kTileSide), out_channels};
}

// Inputs: image. Without `after_halo` this is the TTNN call; with it, the device op.
struct Pool2d {
  Window window;
  bool average = false;
  bool after_halo = false;
  bool count_include_pad = true;
  bool with_indices = false;  // Also finds where each maximum lies. That second output is left out.
  bool operator==(const Pool2d&) const = default;
};
BOOST_DESCRIBE_STRUCT(Pool2d, (), (window, average, after_halo, count_include_pad, with_indices))

// Gives each core every pixel that its windows touch. Inputs: a sharded image.
struct Halo {
  Window window;
  int64_t output_rows_per_core = 0;  // Of the op that follows. 0: an even share, in whole tiles.
  bool tables_in_dram = false;
  bool operator==(const Halo&) const = default;
};
BOOST_DESCRIBE_STRUCT(Halo, (), (window, output_rows_per_core, tables_in_dram))

// Reads a box of an interleaved [N, H, W, C] image into row-major shards. Inputs: the image.
struct PaddedSlice {
  Shape begins;
  Shape ends;
  bool operator==(const PaddedSlice&) const = default;
};
BOOST_DESCRIBE_STRUCT(PaddedSlice, (), (begins, ends))

// Writes shards into a box of an interleaved [N, H, W, C] image, which is the output. Inputs: the shards.
struct SliceWrite {
  Shape begins;
  Shape ends;
  bool operator==(const SliceWrite&) const = default;
};
BOOST_DESCRIBE_STRUCT(SliceWrite, (), (begins, ends))

// Inputs: image [N, H, W, C], not flattened.
struct Upsample {
  int64_t scale_h = 1;
  int64_t scale_w = 1;
  bool bilinear = false;
  bool operator==(const Upsample&) const = default;
};
BOOST_DESCRIBE_STRUCT(Upsample, (), (scale_h, scale_w, bilinear))

// Bilinear. Inputs: image [N, H, W, C] and grid [..., 2K], or [..., 6K] if precomputed, with K points to a row.
struct GridSample {
  bool precomputed_grid = false;
  bool operator==(const GridSample&) const = default;
};
BOOST_DESCRIBE_STRUCT(GridSample, (), (precomputed_grid))

}  // namespace tensim::kernels
