// The input pixels under each window, for the values of convolution and pooling.
#pragma once

#include "kernels/conv/window.h"

namespace tensim::kernels {

// Finds the input pixels under each window.
class Taps {
 public:
  Taps(const Window& window, Shape spacing) : window_(window), spacing_(std::move(spacing)) {}

  [[nodiscard]] int64_t count() const { return window_.height.kernel * window_.width.kernel; }

  // Visits (tap, input pixel) for one output pixel. The pixel is -1 in padding, and between a spaced input's pixels.
  template <typename Visit>
  void for_each(int64_t pixel, Visit visit) const {
    const int64_t x = pixel % window_.width.output();
    const int64_t y = pixel / window_.width.output() % window_.height.output();
    const int64_t image = pixel / window_.width.output() / window_.height.output();
    const int64_t height = ceil_div(window_.height.input, spacing_[0]);
    const int64_t width = ceil_div(window_.width.input, spacing_[1]);
    for (int64_t down = 0; down < window_.height.kernel; ++down) {
      const int64_t row = place(window_.height, spacing_[0], y, down);
      for (int64_t across = 0; across < window_.width.kernel; ++across) {
        const int64_t column = place(window_.width, spacing_[1], x, across);
        visit(down * window_.width.kernel + across,
              row < 0 || column < 0 ? -1 : (image * height + row) * width + column);
      }
    }
  }

 private:
  static int64_t place(const WindowAxis& axis, int64_t spacing, int64_t output, int64_t tap) {
    const int64_t at = output * axis.stride + tap * axis.dilation - axis.pad_before;
    if (at < 0 || at >= axis.input) return -1;
    return spacing == 1 ? at : at % spacing == 0 ? at / spacing : -1;
  }

  Window window_;
  Shape spacing_;
};

}  // namespace tensim::kernels
