// How an image in DRAM goes through L1.
#pragma once

#include "kernels/core/tensor_spec.h"

namespace tensim::kernels {

// With None the whole image is sharded at once.
BOOST_DEFINE_FIXED_ENUM_CLASS(SliceAxis, uint8_t, None, Height, Width)

// TTNN's Op2DSliceConfig.
struct Slicing {
  SliceAxis axis = SliceAxis::None;
  int64_t count = 0;  // 0: the fewest that fit.
  bool operator==(const Slicing&) const = default;
};
BOOST_DESCRIBE_STRUCT(Slicing, (), (axis, count))

}  // namespace tensim::kernels
