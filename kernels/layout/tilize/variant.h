// Which of TTNN's programs runs a tilize.
#pragma once

#include "kernels/layout/row_blocks.h"
#include "kernels/layout/tilize/op.h"

namespace tensim::kernels {

// Rows that are split between shards are stored as wide as those shards.
inline bool needs_padding(const TensorSpec& rows) {
  const bool split = rows.memory.shard && rows.memory.layout != MemoryLayout::HeightSharded;
  const int64_t width = round_up(rows.padded_width(), split ? rows.memory.shard->width : 1);
  return rows.padded_height() % kTileSide != 0 || width % kTileSide != 0;
}

inline bool pads(const Tilize& params, const OpTensors& op) {
  return params.always_pads || needs_padding(op.inputs[0]) || op.outputs[0].rows() != op.inputs[0].rows();
}

// Whether each core tilizes the shard that it holds. Any other sharded tensor is read as if it were interleaved.
inline bool tilizes_own_shard(const Tilize& params, const OpTensors& op) {
  const TensorSpec& input = op.inputs[0];
  const TensorSpec& output = op.outputs[0];
  if (!input.in_l1_shards() || output.in_dram()) return false;
  if (pads(params, op)) {
    return converts_in_shards(input, output) && input.memory.layout == MemoryLayout::WidthSharded &&
           input.padded_width() == output.padded_width();
  }
  if (output.sharded()) return converts_in_shards(input, output);
  const ShardSpec& shard = *input.memory.shard;
  return input.memory.layout == MemoryLayout::HeightSharded && shard.height % kTileSide == 0 && !shard.column_major;
}

}  // namespace tensim::kernels
