// For the readers of a device profile's rows, which show every tensor with four dimensions.
#pragma once

#include "kernels/core/tensor_spec.h"

namespace tensim::kernels {

// Puts back the outer dimensions that a row leaves out of a tensor of rank above four.
inline void put_back_outer(TensorSpec& tensor, const Shape& outer) {
  tensor.shape.insert(tensor.shape.begin(), outer.begin(), outer.end());
  if (!tensor.padded_to.empty()) tensor.padded_to.insert(tensor.padded_to.begin(), outer.begin(), outer.end());
}

}  // namespace tensim::kernels
