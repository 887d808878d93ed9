#include "kernels/conv/window.h"

#include "kernels/conv/conv2d/op.h"
#include "kernels/conv/halo/op.h"
#include "kernels/conv/pool2d/op.h"

namespace tensim::kernels {

int64_t ceil_mode_overhang(const WindowAxis& axis) {
  const int64_t last_start = round_up(std::max<int64_t>(axis.padded_input() - axis.span(), 0), axis.stride);
  // As in PyTorch, a window that would start in the far padding is dropped.
  return last_start < axis.pad_before + axis.input ? last_start + axis.span() - axis.padded_input() : 0;
}

WindowAxis zero_stuffed(const WindowAxis& axis, int64_t output_padding) {
  const int64_t reach = axis.span() - 1;
  return {.input = (axis.input - 1) * axis.stride + 1,
          .kernel = axis.kernel,
          .dilation = axis.dilation,
          .pad_before = reach - axis.pad_before,
          .pad_after = reach - axis.pad_after + output_padding};
}

const Window* window_of(const DeviceOp& op) {
  if (const auto* conv = op.as<DeviceConv2d>()) return &conv->window;
  if (const auto* pool = op.as<DevicePool2d>()) return &pool->window;
  const auto* halo = op.as<Halo>();
  return halo != nullptr ? &halo->window : nullptr;
}

}  // namespace tensim::kernels
