// Gives each core every pixel that its windows touch.
#pragma once

#include "kernels/conv/window.h"
#include "kernels/core/op.h"

namespace tensim::kernels {

// The image is sharded.
struct Halo {
  TENSIM_OP_WITH_OPERANDS(Image);
  static constexpr Traits kTraits{.role = Role::DeviceOp};

  Window window;
  int64_t output_rows_per_core = 0;  // Of the op that follows. 0: an even share, in whole tiles.
  bool tables_in_dram = false;
  Shape spacing = {1, 1};  // A transposed convolution's window has zeros between the image's pixels.
  bool pads_with_zeros = true;

  // From a window that is larger than the image by the stride of a transposed convolution.
  void find_spacing(const TensorSpec& image);
  bool operator==(const Halo&) const = default;
};
BOOST_DESCRIBE_STRUCT(Halo, (), (window, output_rows_per_core, tables_in_dram, spacing, pads_with_zeros))

}  // namespace tensim::kernels
