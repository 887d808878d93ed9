// For the rows of decode ops whose tensors have a user to a core, which a row's core count does not show.
#pragma once

#include "runtime/device_profile/row_reader.h"
#include "runtime/device_profile/shards.h"

namespace tensim::runtime {

inline void shard_by_user(kernels::TensorSpec& tensor, const sim::Board& board) {
  const bool is_so = tensor.memory.shard && tensor.memory.shard->height == tensor.padded_height();
  if (tensor.in_l1_shards() && !is_so)
    tensor.memory.shard = even_shards(tensor, static_cast<int>(tensor.batches()), board);
}

}  // namespace tensim::runtime
