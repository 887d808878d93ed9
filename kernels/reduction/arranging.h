// The steps with which TTNN's host code brings a dimension to where a kernel wants it, and back.
#pragma once

#include "kernels/core/expansion.h"

namespace tensim::kernels {

// With ones in front, up to four dimensions.
TensorSpec as_four_dims(const TensorSpec& tensor);

// Pages are moved whenever the height or the width takes part, even if it is 1. The shards of `memory` must fit.
TensorSpec move_dims(Expansion& expansion, const TensorSpec& tensor, const std::vector<int>& order,
                     const MemoryConfig& memory);
TensorSpec exchange_dims(Expansion& expansion, const TensorSpec& tensor, int first, int second,
                         const MemoryConfig& memory);

// The first elements along each dimension.
TensorSpec cut_to(Expansion& expansion, const TensorSpec& tensor, const Shape& shape);

}  // namespace tensim::kernels
