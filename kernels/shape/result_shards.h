// How TTNN shards a result whose shape is not that of its sharded operand, when it is given no memory config.
#pragma once

#include "kernels/core/tensor_spec.h"

namespace tensim::kernels {

// Whether all shards are full.
bool is_evenly_sharded(const TensorSpec& tensor);

// The operand's shards, stretched as the tensor is. Unset unless they come out in whole elements, or whole tiles.
std::optional<MemoryConfig> scaled_shards(const TensorSpec& operand, const TensorSpec& result);

// The smallest shards that cover the result on the cores of `like`, in its layout.
MemoryConfig shards_on_same_cores(const MemoryConfig& like, const TensorSpec& result);

// The same on the whole grid, less the cores that get nothing. Sides are multiples of `unit`.
MemoryConfig shards_on_grid(const MemoryConfig& like, const TensorSpec& result, GridSize grid, int64_t unit);

}  // namespace tensim::kernels
