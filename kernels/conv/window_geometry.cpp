#include "kernels/conv/window_geometry.h"

#include "base/error.h"

namespace tensim::kernels {
namespace {

int64_t corner_of(const Window& window, int64_t output) {
  const int64_t x = output % window.width.output();
  const int64_t y = output / window.width.output() % window.height.output();
  const int64_t image = output / (window.width.output() * window.height.output());
  return (image * window.height.padded_input() + y * window.height.stride) * window.width.padded_input() +
         x * window.width.stride;
}

}  // namespace

void check_window(const Window& window) {
  for (const WindowAxis& axis : {window.height, window.width}) {
    if (std::min({window.batch, axis.input, axis.kernel, axis.stride, axis.dilation}) < 1 ||
        std::min(axis.pad_before, axis.pad_after) < 0 || axis.span() > axis.padded_input()) {
      throw Error("a window of {} with stride {} and dilation {} does not fit an input of {} padded by {} and {}",
                  axis.kernel, axis.stride, axis.dilation, axis.input, axis.pad_before, axis.pad_after);
    }
  }
}

Range padded_pixels_for(const Window& window, Range outputs) {
  const int64_t first = corner_of(window, outputs.first);
  const int64_t reach = (window.height.span() - 1) * window.width.padded_input() + window.width.span();
  return {first, corner_of(window, outputs.end() - 1) + reach - first};
}

int64_t largest_halo(const Window& window, int64_t outputs_per_core) {
  int64_t largest = 0;
  for (int64_t first = 0; first < window.output_pixels(); first += outputs_per_core) {
    const Range outputs = Range{first, outputs_per_core}.clipped(window.output_pixels());
    largest = std::max(largest, padded_pixels_for(window, outputs).count);
  }
  return largest;
}

}  // namespace tensim::kernels
