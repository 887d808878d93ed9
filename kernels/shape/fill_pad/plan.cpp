// Which tiles hold padding, and what filling them launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/fill_pad/op.h"

namespace tensim::kernels {

std::vector<int64_t> edge_tiles(const TensorSpec& tensor) {
  const bool right = tensor.dim(-1) % kTileSide != 0;
  const bool lower = tensor.dim(-2) % kTileSide != 0;
  const int64_t height = tensor.height_tiles();
  const int64_t width = tensor.width_tiles();
  std::vector<int64_t> pages;
  const auto add = [&](int64_t first, int64_t count, int64_t stride) {
    for (int64_t matrix = 0; matrix < tensor.batches(); ++matrix) {
      for (int64_t tile = 0; tile < count; ++tile) pages.push_back(matrix * height * width + first + tile * stride);
    }
  };
  if (right) add(width - 1, height - lower, width);
  if (lower) add((height - 1) * width, width - right, 1);
  if (right && lower) add(height * width - 1, 1, 0);
  return pages;
}

Refusal refusal(const FillPad& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const FillPad& /*params*/, Expansion& expansion) { expansion.fill_pad(expansion.input()); }

Description describe(const FillPad& /*params*/, const DeviceOp& /*op*/) {
  return {.name = "FillPad",
          .checked = CheckedOn::Blackhole,
          .kernels = {"fill_pad_reader", "fill_pad_writer", "fill_pad_compute", "fill_pad_sharded_reader",
                      "fill_pad_sharded_writer"}};
}

std::string approximation(const FillPad& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
