// The sliding window of a convolution or a pool. Images are NHWC, flattened to [1, 1, N*H*W, C].
#pragma once

#include "kernels/core/op.h"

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

// Row-major images pad their channels to a multiple of this.
inline constexpr int64_t kChannelAlignment = 8;

// Weights as TTNN prepares them: a matrix with each window row padded to whole tiles, and groups made dense.
inline Shape conv_weight_shape(const Window& window, int64_t in_channels, int64_t out_channels) {
  const int64_t window_row = window.width.kernel * round_up(in_channels, kChannelAlignment);
  return {1, 1, window.height.kernel * round_up(window_row, kTileSide), out_channels};
}

// What ceil_mode adds to the far padding, so that one more window fits.
int64_t ceil_mode_overhang(const WindowAxis& axis);

// A transposed convolution's axis, as the stride-1 convolution of its zero-stuffed input. Padding beyond the kernel's
// reach becomes negative.
WindowAxis zero_stuffed(const WindowAxis& axis, int64_t output_padding);

// Null unless the op is a convolution, a pool or a halo.
const Window* window_of(const DeviceOp& op);

}  // namespace tensim::kernels
