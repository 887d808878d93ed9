// Enlarges an image by whole factors.
#pragma once

#include "kernels/core/op.h"
#include "sim/board/board.h"

namespace tensim::kernels {

// The image is [N, H, W, C], not flattened.
struct Upsample {
  TENSIM_OP_WITH_OPERANDS(Image);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::All, .placement = Placement::Interleaved};

  int64_t scale_h = 1;
  int64_t scale_w = 1;
  bool bilinear = false;
  bool operator==(const Upsample&) const = default;
};
BOOST_DESCRIBE_STRUCT(Upsample, (), (scale_h, scale_w, bilinear))

// `scale` has one factor for both sides, or one for each.
Shape upsampled_shape(ShapeRef image, ShapeRef scale, std::string_view mode);
// Where TTNN leaves the result when it has no memory config.
MemoryConfig upsampled_memory(const Upsample& params, const TensorSpec& image, const sim::Board& board);

}  // namespace tensim::kernels
