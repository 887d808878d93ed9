#include "kernels/shape/result_shards.h"

#include "kernels/core/shards.h"

namespace tensim::kernels {
namespace {

MemoryConfig divided(MemoryConfig memory, const TensorSpec& result, int64_t unit) {
  ShardSpec& shard = *memory.shard;
  const GridSize box = shard.bounding_box().size();
  const auto cores = std::ssize(shard.cores());
  int64_t down = shard.column_major ? box.x : box.y;
  int64_t across = shard.column_major ? box.y : box.x;
  if (memory.layout == MemoryLayout::HeightSharded) std::tie(down, across) = std::pair(cores, 1);
  if (memory.layout == MemoryLayout::WidthSharded) std::tie(down, across) = std::pair(1, cores);
  const auto part = [&](int64_t size, int64_t parts) {
    return parts == 1 ? size : round_up(ceil_div(size, parts), unit);
  };
  shard.height = part(result.rows(), down);
  shard.width = part(result.padded_width(), across);
  return memory;
}

}  // namespace

bool is_evenly_sharded(const TensorSpec& tensor) {
  const std::optional<ShardSpec>& shard = tensor.memory.shard;
  return shard && tensor.rows() % shard->height == 0 && tensor.padded_width() % shard->width == 0;
}

std::optional<MemoryConfig> scaled_shards(const TensorSpec& operand, const TensorSpec& result) {
  MemoryConfig memory = operand.memory;
  ShardSpec& shard = *memory.shard;
  const int64_t unit = result.tiled() ? kTileSide : 1;
  const int64_t height = shard.height * result.rows();
  const int64_t width = shard.width * result.padded_width();
  if (height % (operand.rows() * unit) != 0 || width % (operand.padded_width() * unit) != 0) return std::nullopt;
  shard.height = height / operand.rows();
  shard.width = width / operand.padded_width();
  return memory;
}

MemoryConfig shards_on_same_cores(const MemoryConfig& like, const TensorSpec& result) {
  return divided(like, result, result.tiled() ? kTileSide : 1);
}

MemoryConfig shards_on_grid(const MemoryConfig& like, const TensorSpec& result, GridSize grid, int64_t unit) {
  MemoryConfig memory = like;
  memory.shard->grid = first_cores(grid.cores(), grid);
  memory = divided(memory, result, unit);
  ShardSpec& shard = *memory.shard;
  const auto down = static_cast<int>(ceil_div(result.rows(), shard.height));
  const auto across = static_cast<int>(ceil_div(result.padded_width(), shard.width));
  if (memory.layout == MemoryLayout::BlockSharded) {
    shard.grid = {{{0, 0}, shard.column_major ? LogicalCore{down - 1, across - 1} : LogicalCore{across - 1, down - 1}}};
  } else {
    shard.grid = first_cores(down * across, grid);
  }
  return memory;
}

}  // namespace tensim::kernels
