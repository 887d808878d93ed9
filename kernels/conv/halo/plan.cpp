// The stride behind a halo's window, and how a halo appears in reports.

#include "kernels/conv/halo/op.h"
#include "kernels/core/description.h"

namespace tensim::kernels {

void Halo::find_spacing(const TensorSpec& image) {
  constexpr int64_t kWidestSpacing = 32;
  const int64_t pixels = image.volume() / image.dim(-1);
  if (pixels >= window.input_pixels()) return;
  // The image may be padded, so the closest fit wins, and of those the squarest.
  std::pair<int64_t, int64_t> best = {pixels, 0};
  for (int64_t down = 1; down <= kWidestSpacing; ++down) {
    for (int64_t across = 1; across <= kWidestSpacing; ++across) {
      if ((window.height.input - 1) % down != 0 || (window.width.input - 1) % across != 0) continue;
      const int64_t stored = window.batch * ceil_div(window.height.input, down) * ceil_div(window.width.input, across);
      const std::pair misfit = {pixels - stored, std::abs(down - across)};
      if (stored > pixels || misfit >= best) continue;
      best = misfit;
      spacing = {down, across};
    }
  }
}

Description describe(const Halo& /*params*/, const DeviceOp& /*op*/) {
  return {"Halo", "", CheckedOn::Both, {"halo_gather", "pack_untilize"}};
}

std::string approximation(const Halo& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
