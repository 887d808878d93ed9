// The shape of an upsampled image, and what upsampling launches.

#include <algorithm>

#include "kernels/conv/upsample/op.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

Shape upsampled_shape(ShapeRef image, ShapeRef scale, std::string_view mode) {
  expect_rank("an NHWC image", image, 4);
  if (mode != "nearest" && mode != "bilinear") throw Error("needs the mode nearest or bilinear");
  const auto in_range = [](int64_t factor) { return factor > 0 && factor <= kLongestDimension; };
  if (scale.empty() || scale.size() > 2 || !std::ranges::all_of(scale, in_range))
    throw Error("needs one or two positive scale factors");
  return {image[0], image[1] * scale.front(), image[2] * scale.back(), image[3]};
}

Refusal refusal(const Upsample& params, const Call& call) {
  const TensorSpec& image = call.input(Upsample::Image);
  if (params.bilinear && (image.dtype != DataType::BFloat16 || image.dim(-1) % kTileSide != 0))
    return "bilinear upsampling takes only bfloat16, and channels in multiples of 32";
  return image.volume() != image.padded_volume() ? "a tiled image must be whole tiles" : nullptr;
}

void expand(const Upsample& params, Expansion& expansion) { expansion.launch_in(Layout::RowMajor, params); }

Description describe(const Upsample& params, const DeviceOp& op) {
  return {"Upsample", params.bilinear ? "bilinear" : "nearest",
          params.bilinear || op.input(Upsample::Image).sharded() ? CheckedOn::Neither : CheckedOn::Blackhole};
}

std::string approximation(const Upsample& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
