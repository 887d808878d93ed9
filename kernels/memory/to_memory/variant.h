// Which of TTNN's device ops copies between two shardings.
#pragma once

#include "kernels/memory/to_memory/op.h"

namespace tensim::kernels {

// Reshard keeps the format, and cannot cut rows anew for another layout. Those are left to Copy.
inline bool reshards(const OpTensors& op) {
  const TensorSpec& from = op.inputs[0];
  const TensorSpec& to = op.outputs[0];
  if (!from.in_l1_shards() || !to.in_l1_shards() || from.dtype != to.dtype) return false;
  return from.tiled() || from.memory.layout == to.memory.layout || from.memory.shard->width == to.memory.shard->width;
}

}  // namespace tensim::kernels
