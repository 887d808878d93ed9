#include "kernels/layout/row_blocks.h"

#include "kernels/shape/page_streams.h"

namespace tensim::kernels {
namespace {

// The smallest that leaves a core over.
int64_t square_side(int64_t height, int64_t width, GridSize grid) {
  int64_t side = 1;
  while (ceil_div(height, side) * ceil_div(width, side) >= std::max(grid.cores(), 2)) ++side;
  return side;
}

int64_t even_block(int64_t width, int64_t widest) { return ceil_div(width, ceil_div(width, widest)); }

}  // namespace

Stream RowBlocks::stream(TensorPages& tiled, CircularBuffer& buffer) const {
  const int64_t width = tiled.spec().width_tiles();
  const IndexMap page_of({{matrices, tiled.spec().height_tiles() * width}, {rows.count, width}, {columns.count, 1}},
                         rows.first * width + columns.first);
  return {tiled, {0, turns().count * columns.count}, buffer, 1, page_of};
}

// A matrix's last row of tiles may be partly padding.
RowBlocks RowBlocks::looped(Program& program, const TensorSpec& tiled, const TensorSpec& row_major,
                            int64_t least) const {
  const bool padded = row_major.padded_height() != tiled.padded_height();
  const int64_t period = padded ? period_unless_rare(matrices > 1 ? rows.count : tiled.height_tiles()) : 1;
  RowBlocks work = *this;
  work.skipped = turns().count - program.loop(turns().count, round_up(least, period));
  work.columns.count = program.loop(columns.count, block, Nesting::Inner);
  return work;
}

int64_t widest_block(const OpTensors& op, const sim::Board& board) {
  const Bytes in = tile_size(op.inputs[0].dtype);
  const Bytes staged_row(op.inputs[0].tiled() ? 0 : in.count / kTileSide);
  return std::max<int64_t>(l1_beside(op, board) / (in + tile_size(op.outputs[0].dtype) + staged_row), 1);
}

bool prefers_squares(const TensorSpec& tiled, int64_t height, GridSize grid) {
  constexpr int64_t kLong = 32;
  const int64_t width = tiled.width_tiles();
  if (width <= kLong || (height <= kLong && width <= height)) return false;
  const int64_t rows = tiled.rows() / kTileSide;
  const int64_t side = square_side(height, width, grid);
  return ceil_div(rows, ceil_div(rows, grid.cores())) < ceil_div(height, side) * ceil_div(width, side);
}

std::vector<RowBlocks> split_rows(const TensorSpec& tiled, GridSize grid, CoreOrder order, int64_t widest) {
  const int64_t width = tiled.width_tiles();
  std::vector<RowBlocks> work;
  for (const Share& share : split_with_cliff(tiled.rows() / kTileSide, grid)) {
    work.push_back({nth_core(std::ssize(work), grid, order), share.units, {0, width}, even_block(width, widest)});
  }
  return work;
}

std::vector<RowBlocks> split_squares(const TensorSpec& tiled, GridSize grid, CoreOrder order, int64_t widest) {
  const int64_t height = tiled.height_tiles();
  const int64_t width = tiled.width_tiles();
  const int64_t side = square_side(height, width, grid);
  std::vector<RowBlocks> work;
  for (int64_t row = 0; row < height; row += side) {
    for (int64_t column = 0; column < width; column += side) {
      const Range columns = Range{column, side}.clipped(width);
      work.push_back({nth_core(std::ssize(work), grid, order), Range{row, side}.clipped(height), columns,
                      even_block(columns.count, widest), tiled.batches()});
    }
  }
  return work;
}

std::vector<RowBlocks> split_columns(const TensorSpec& tiled, GridSize grid, int64_t widest) {
  std::vector<RowBlocks> work;
  for (const auto& [core, columns] : split_work(tiled.width_tiles(), grid, CoreOrder::AlongRows)) {
    work.push_back({core, {0, tiled.rows() / kTileSide}, columns, even_block(columns.count, widest)});
  }
  return work;
}

std::vector<RowBlocks> split_by_shards(const ShardGrid& tiled) {
  std::vector<RowBlocks> work;
  for (const auto& [core, rows, columns] : tiled.all()) work.push_back({core, rows, columns, columns.count});
  return work;
}

Range rows_in_tile_row(const TensorSpec& tiled, const TensorSpec& row_major, int64_t tile_row) {
  const int64_t batch = tile_row / tiled.height_tiles();
  const Range rows = Range{tile_row % tiled.height_tiles() * kTileSide, kTileSide}.clipped(row_major.padded_height());
  return Range{batch * row_major.padded_height() + rows.first, rows.count}.clipped(row_major.rows());
}

bool converts_in_shards(const TensorSpec& input, const TensorSpec& output) {
  return input.in_l1_shards() && output.in_l1_shards() && input.memory.layout == output.memory.layout &&
         input.memory.shard->grid == output.memory.shard->grid;
}

}  // namespace tensim::kernels
