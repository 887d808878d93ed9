// How tilize and untilize cut an interleaved tensor up between cores.
#pragma once

#include "kernels/core/program.h"

namespace tensim::kernels {

// A core's rows of tiles, and the columns of tiles that it takes from each, `block` at a time.
struct RowBlocks {
  LogicalCore core;
  Range rows;
  Range columns;
  int64_t block = 1;
};

std::vector<RowBlocks> split_row_blocks(const TensorSpec& tiled, bool single_core, const Program& program);

// The pages of `row_major` that lie in one of `tiled`'s rows of tiles. The rest of that row is padding.
Range rows_in_tile_row(const TensorSpec& tiled, const TensorSpec& row_major, int64_t tile_row);

// The rows of tiles after which their counts of rows repeat.
int64_t tile_row_period(const TensorSpec& tiled, const TensorSpec& row_major);

// Whether both tensors are cut into the same shards, so that each core converts its own.
bool converts_in_shards(const TensorSpec& input, const TensorSpec& output);

// Whether a tilize adds padding, and whether an untilize runs the kernel that drops it.
inline bool changes_padding(const OpTensors& op) {
  return op.outputs[0].padded_volume() != op.inputs[0].padded_volume();
}
inline bool unpads(const OpTensors& op) { return !op.inputs[0].in_l1_shards() && changes_padding(op); }

}  // namespace tensim::kernels
