// The shardings that the choices are made of. Ops that use the same ones need no reshard between them.
#include "kernels/choices/families.h"
#include "kernels/common/shards.h"

namespace tensim::kernels {

MemoryConfig in_shards(const TensorSpec& tensor, MemoryLayout layout, int64_t height, int64_t width, GridSize grid) {
  const GridSize used{static_cast<int>(ceil_div(tensor.width_tiles(), width)),
                      static_cast<int>(ceil_div(tensor.rows() / kTileSide, height))};
  const std::vector<CoreRange> cores = first_cores(used.cores(), layout == MemoryLayout::BlockSharded ? used : grid);
  return {BufferType::L1, layout, ShardSpec{cores, height * kTileSide, width * kTileSide}};
}

MemoryConfig spread_over(const TensorSpec& tensor, MemoryLayout layout, GridSize grid) {
  const bool blocks = layout == MemoryLayout::BlockSharded;
  const int down = blocks ? grid.y : layout == MemoryLayout::HeightSharded ? grid.cores() : 1;
  const int across = blocks ? grid.x : layout == MemoryLayout::WidthSharded ? grid.cores() : 1;
  return in_shards(tensor, layout, ceil_div(tensor.rows() / kTileSide, down), ceil_div(tensor.width_tiles(), across),
                   grid);
}

MemoryConfig even_width_shards(const TensorSpec& tensor, GridSize grid, int most_cores) {
  GridSize best{1, 1};
  for (int x = 1; x <= grid.x; ++x) {
    for (int y = 1; y <= grid.y && x * y <= most_cores; ++y) {
      if (tensor.width_tiles() % (x * y) == 0 && x * y >= best.cores()) best = {x, y};
    }
  }
  return spread_over(tensor, MemoryLayout::WidthSharded, best);
}

Bytes l1_per_core(const TensorSpec& tensor, const sim::Board& board) {
  if (tensor.in_dram()) return {};
  if (tensor.sharded()) return round_up(ShardGrid(tensor).size(), board.l1_alignment);
  return round_up(tensor.page_size(), board.l1_alignment) * ceil_div(tensor.pages(), board.grid.cores());
}

// Whatever makes or reads it needs about as much again.
bool may_fit_l1(const TensorSpec& tensor, const sim::Board& board) {
  return l1_per_core(tensor, board) * 3 <= board.l1_free() * 2;
}

std::vector<MemoryConfig> interleaved_places(const TensorSpec& tensor, Freedom freedom, const sim::Board& board,
                                             bool thorough) {
  constexpr int64_t kSmallShare = 8;
  TensorSpec in_l1 = tensor;
  in_l1.memory = kInL1;
  if (thorough && freedom == Freedom::Any) return {kInDram, kInL1};
  if (freedom != Freedom::Any || !may_fit_l1(in_l1, board)) return {kInDram};
  if (l1_per_core(in_l1, board) * kSmallShare <= board.l1_free()) return {kInL1};
  return {kInDram, kInL1};
}

}  // namespace tensim::kernels
