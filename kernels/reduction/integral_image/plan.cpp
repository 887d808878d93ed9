// What an integral image takes, and its one launch.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/reduction/integral_image/op.h"

namespace tensim::kernels {

Refusal refusal(const IntegralImage& /*params*/, const Call& call) {
  const TensorSpec& image = call.inputs[0];
  return image.shape.size() == 4 && image.dim(0) == 1 && image.tiled() && !image.sharded()
             ? nullptr
             : "the input must be interleaved tiles of [1, H, W, C]";
}

void expand(const IntegralImage& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const IntegralImage& /*params*/, const DeviceOp& /*op*/) {
  return {"IntImg", "", CheckedOn::Blackhole};
}

std::string approximation(const IntegralImage& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
