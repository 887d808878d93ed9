// How tilize and untilize cut a tensor up between cores.
#pragma once

#include "kernels/core/streams.h"

namespace tensim::kernels {

// A core's rows of tiles, and the columns of tiles that it takes from each, `block` at a time.
struct RowBlocks {
  LogicalCore core;
  Range rows;
  Range columns;
  int64_t block = 1;
  int64_t matrices = 1;  // It takes the same rows from each of these.
  int64_t skipped = 0;   // Rows of tiles at the end, when skipping ahead.

  // Its rows of tiles, counted from 0.
  [[nodiscard]] Range turns() const { return {0, matrices * rows.count - skipped}; }
  [[nodiscard]] int64_t tile_row(const TensorSpec& tiled, int64_t turn) const {
    return turn / rows.count * tiled.height_tiles() + rows.first + turn % rows.count;
  }
  [[nodiscard]] Range block_at(int64_t column) const { return Range{column, block}.clipped(columns.end()); }
  // Its tiles, one at a time.
  [[nodiscard]] Stream stream(TensorPages& tiled, CircularBuffer& buffer) const;
  // With its rows, and the blocks of each, as the program's loops. A turn has at `least` so many rows.
  [[nodiscard]] RowBlocks looped(Program& program, const TensorSpec& tiled, const TensorSpec& row_major,
                                 int64_t least = 1) const;
};

// The most tiles of a row that fit in L1, both as tiles and as rows.
int64_t widest_block(const OpTensors& op, const sim::Board& board);

// Whether TTNN cuts a wide tensor into squares: it does if they occupy more cores than rows would. It counts the
// squares of `height` rows of tiles.
bool prefers_squares(const TensorSpec& tiled, int64_t height, GridSize grid);

// Whole rows of tiles, as many for each core but the last.
std::vector<RowBlocks> split_rows(const TensorSpec& tiled, GridSize grid, CoreOrder order, int64_t widest);
// The same square of every matrix for each core.
std::vector<RowBlocks> split_squares(const TensorSpec& tiled, GridSize grid, CoreOrder order, int64_t widest);
std::vector<RowBlocks> split_columns(const TensorSpec& tiled, GridSize grid, int64_t widest);
std::vector<RowBlocks> split_by_shards(const ShardGrid& tiled);

// The pages of `row_major` that lie in one of `tiled`'s rows of tiles. The rest of that row is padding.
Range rows_in_tile_row(const TensorSpec& tiled, const TensorSpec& row_major, int64_t tile_row);

// Whether both tensors are cut into the same shards, so that each core converts its own.
bool converts_in_shards(const TensorSpec& input, const TensorSpec& output);

inline bool changes_padding(const OpTensors& op) {
  return op.outputs[0].padded_volume() != op.inputs[0].padded_volume();
}

}  // namespace tensim::kernels
