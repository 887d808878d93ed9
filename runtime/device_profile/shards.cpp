#include "runtime/device_profile/shards.h"

#include <algorithm>

namespace tensim::runtime {
namespace {

using namespace kernels;

// Into how many pieces a grid cuts a tensor's rows and its columns.
struct Pieces {
  int64_t down = 1;
  int64_t across = 1;
};

Pieces pieces_of(const ShardSpec& shard, MemoryLayout layout) {
  if (layout == MemoryLayout::BlockSharded) {
    const GridSize box = shard.bounding_box().size();
    return shard.column_major ? Pieces{box.x, box.y} : Pieces{box.y, box.x};
  }
  int64_t cores = 0;
  for (const CoreRange& range : shard.grid) cores += range.size().cores();
  return layout == MemoryLayout::HeightSharded ? Pieces{cores, 1} : Pieces{1, cores};
}

int64_t even_height(const TensorSpec& tensor, int64_t pieces) {
  return round_up(ceil_div(std::max<int64_t>(tensor.rows(), 1), pieces), tensor.tiled() ? kTileSide : 1);
}

int64_t even_width(const TensorSpec& tensor, int64_t pieces) {
  constexpr int64_t kRowAlignment = 8;
  const int64_t width = std::max<int64_t>(tensor.padded_width(), 1);
  return pieces == 1 ? width : round_up(ceil_div(width, pieces), tensor.tiled() ? kTileSide : kRowAlignment);
}

// The block sharding that uses the most cores, the widest among equals.
ShardSpec even_blocks(const TensorSpec& tensor, int cores, GridSize grid) {
  ShardSpec best;
  int most = 0;
  for (int across = std::min(grid.x, cores); across >= 1; --across) {
    ShardSpec shard{.height = even_height(tensor, std::min(grid.y, cores / across)),
                    .width = even_width(tensor, across)};
    const GridSize used{static_cast<int>(ceil_div(tensor.padded_width(), shard.width)),
                        static_cast<int>(ceil_div(tensor.rows(), shard.height))};
    if (used.cores() <= most) continue;
    shard.grid = {{{0, 0}, {used.x - 1, used.y - 1}}};
    best = shard;
    most = used.cores();
  }
  return best;
}

}  // namespace

bool covers(const ShardSpec& shard, const TensorSpec& tensor) {
  const Pieces pieces = pieces_of(shard, tensor.memory.layout);
  return shard.height * pieces.down >= tensor.volume() / std::max<int64_t>(tensor.dim(-1), 1) &&
         shard.width * pieces.across >= tensor.dim(-1);
}

ShardSpec shard_like(const TensorSpec& tensor, const ShardSpec& like, const TensorSpec* source) {
  const Pieces pieces = pieces_of(like, tensor.memory.layout);
  const int64_t unit = tensor.tiled() ? kTileSide : 1;
  ShardSpec shard = like;
  if (!source || source->rows() != tensor.rows() || like.height % unit != 0)
    shard.height = even_height(tensor, pieces.down);
  if (!source || source->padded_width() != tensor.padded_width() || like.width % unit != 0)
    shard.width = even_width(tensor, pieces.across);
  return shard;
}

ShardSpec even_shards(const TensorSpec& tensor, int cores, const sim::Board& board) {
  const GridSize grid = tensor.in_dram() ? GridSize{static_cast<int>(board.dram.banks.size()), 1} : board.grid;
  if (tensor.in_dram() || cores < 1 || cores > grid.cores()) cores = grid.cores();
  if (tensor.memory.layout == MemoryLayout::BlockSharded) return even_blocks(tensor, cores, grid);

  ShardSpec shard = shard_like(tensor, {first_cores(cores, grid)});
  const int64_t used = ceil_div(tensor.rows(), shard.height) * ceil_div(tensor.padded_width(), shard.width);
  if (!tensor.in_dram()) shard.grid = first_cores(static_cast<int>(used), grid);
  return shard;
}

ShardHistory::Key ShardHistory::key_of(const TensorSpec& tensor) {
  return {tensor.rows(), tensor.padded_width(), tensor.dtype,
          tensor.layout, tensor.memory.buffer,  tensor.memory.layout};
}

void ShardHistory::record(const TensorSpec& tensor) {
  constexpr size_t kRemembered = 8;
  if (!tensor.memory.shard) return;
  std::deque<ShardSpec>& shards = produced_[key_of(tensor)];
  std::erase(shards, *tensor.memory.shard);
  shards.push_front(*tensor.memory.shard);
  if (shards.size() > kRemembered) shards.pop_back();
}

std::optional<ShardSpec> ShardHistory::find(const TensorSpec& tensor,
                                            const std::function<bool(const ShardSpec&)>& preferred) const {
  const auto found = produced_.find(key_of(tensor));
  if (found == produced_.end()) return std::nullopt;
  const auto best = std::ranges::find_if(found->second, preferred);
  return best == found->second.end() ? found->second.front() : *best;
}

}  // namespace tensim::runtime
