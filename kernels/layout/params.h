// Parameters of the conversions between row-major and tiled tensors. Padding follows from the tensors' shapes.
#pragma once

#include "kernels/tensor_spec.h"

namespace tensim::kernels {

// Inputs: x, row-major.
struct Tilize {
  bool single_core = false;
  bool operator==(const Tilize&) const = default;
};
BOOST_DESCRIBE_STRUCT(Tilize, (), (single_core))

// Inputs: x, tiled.
struct Untilize {
  bool single_core = false;
  bool operator==(const Untilize&) const = default;
};
BOOST_DESCRIBE_STRUCT(Untilize, (), (single_core))

}  // namespace tensim::kernels
