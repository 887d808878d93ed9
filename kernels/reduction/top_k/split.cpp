#include "kernels/reduction/top_k/split.h"

#include <bit>

namespace tensim::kernels {
namespace {

// The network counts in 16 bits.
bool can_be_split(int64_t width) { return std::has_single_bit(static_cast<uint64_t>(width)) && width < UINT16_MAX; }

}  // namespace

bool is_split_at_any_height(int64_t width) { return can_be_split(width) && width >= 8192; }

std::optional<GridSize> rectangle_for(int64_t cores, GridSize grid) {
  for (int rows = 1; rows <= grid.y - 2; ++rows) {
    if (cores % rows == 0 && cores / rows < grid.x) return GridSize{static_cast<int>(cores / rows), rows};
  }
  return std::nullopt;
}

// More cores each sort less, and leave more for the one that merges. TTNN weighs a tile of each as 7 to 2.
int64_t cores_per_row(const TensorSpec& input, DataType indices, int64_t k, const sim::Board& board) {
  const int64_t width = input.padded_width();
  const bool is_flat = can_be_split(width) && width >= 1024 && input.rows() <= 2 * kTileSide;
  if (k > kMostSplitResults || !(is_flat || is_split_at_any_height(width))) return 1;
  const Bytes both = tile_size(sorted_type(input.dtype)) + tile_size(indices);
  int64_t best = 1;
  int64_t best_score = INT64_MAX;
  for (int64_t cores = input.width_tiles() / 2; cores > 1; cores /= 2) {
    const int64_t local = input.width_tiles() / cores;
    const int64_t gathered = cores * ceil_div(k, kTileSide);
    const int64_t score = 7 * local + 2 * gathered;
    const bool fits = both * (6 + gathered + std::max(local, gathered)) < board.l1_size;
    if (!fits || score >= best_score || !rectangle_for(cores, board.grid)) continue;
    best = cores;
    best_score = score;
  }
  return best;
}

}  // namespace tensim::kernels
