#include "kernels/layout/row_blocks.h"

namespace tensim::kernels {

std::vector<RowBlocks> split_row_blocks(const TensorSpec& tiled, bool single_core, const Program& program) {
  constexpr int64_t kWideTiles = 32;
  const int64_t rows = tiled.rows() / kTileSide;
  const int64_t width = tiled.width_tiles();
  const GridSize grid = single_core ? GridSize{1, 1} : program.grid();
  // Two buffers of two blocks each, at four bytes an element at most.
  const int64_t widest = std::max<int64_t>(program.board().l1_free() / tile_size(DataType::Float32) / 4, 1);

  std::vector<RowBlocks> work;
  if (width <= kWideTiles || rows >= std::min<int64_t>(width, grid.cores())) {
    for (const auto& [core, share] : split_with_cliff(rows, grid)) {
      work.push_back({core, share, {0, width}, ceil_div(width, ceil_div(width, widest))});
    }
    return work;
  }
  // A short, wide tensor is cut into square blocks, as small as the cores allow.
  int64_t side = 1;
  while (ceil_div(rows, side) * ceil_div(width, side) > grid.cores()) ++side;
  for (int64_t row = 0; row < rows; row += side) {
    for (int64_t column = 0; column < width; column += side) {
      work.push_back({nth_core(std::ssize(work), grid, CoreOrder::DownColumns), Range{row, side}.clipped(rows),
                      Range{column, side}.clipped(width), std::min(side, widest)});
    }
  }
  return work;
}

Range rows_in_tile_row(const TensorSpec& tiled, const TensorSpec& row_major, int64_t tile_row) {
  const int64_t batch = tile_row / tiled.height_tiles();
  const Range rows = Range{tile_row % tiled.height_tiles() * kTileSide, kTileSide}.clipped(row_major.padded_height());
  return Range{batch * row_major.padded_height() + rows.first, rows.count}.clipped(row_major.rows());
}

int64_t tile_row_period(const TensorSpec& tiled, const TensorSpec& row_major) {
  return row_major.padded_height() == tiled.height_tiles() * kTileSide ? 1 : tiled.height_tiles();
}

bool converts_in_shards(const TensorSpec& input, const TensorSpec& output) {
  return input.in_l1_shards() && output.in_l1_shards() && input.memory.layout == output.memory.layout &&
         input.memory.shard->grid == output.memory.shard->grid;
}

}  // namespace tensim::kernels
