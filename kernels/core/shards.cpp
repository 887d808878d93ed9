#include "kernels/core/shards.h"

#include "base/error.h"

namespace tensim::kernels {

LogicalCore shard_core(const MemoryConfig& memory, int64_t down, int64_t across) {
  const ShardSpec& spec = *memory.shard;
  if (memory.layout == MemoryLayout::BlockSharded) {
    const CoreRange box = spec.bounding_box();
    if (spec.column_major) std::swap(down, across);
    if (across < box.size().x && down < box.size().y) {
      return {box.first.x + static_cast<int>(across), box.first.y + static_cast<int>(down)};
    }
  } else if (down == 0 || across == 0) {
    int64_t index = down + across;
    for (const CoreRange& range : spec.grid) {
      if (index < range.size().cores()) {
        const CoreOrder order = spec.column_major ? CoreOrder::DownColumns : CoreOrder::AlongRows;
        const LogicalCore step = nth_core(index, range.size(), order);
        return {range.first.x + step.x, range.first.y + step.y};
      }
      index -= range.size().cores();
    }
  }
  throw Error("shards of {}x{} do not cover the tensor with the cores of their grid", spec.height, spec.width);
}

ShardGrid::ShardGrid(const TensorSpec& tensor) {
  const std::optional<ShardSpec>& spec = tensor.memory.shard;
  if (!spec || spec->grid.empty() || spec->height < 1 || spec->width < 1) {
    throw Error("the sharded tensor {} has no shard spec", to_string(tensor.shape));
  }
  const int64_t unit = tensor.tiled() ? kTileSide : 1;
  if (spec->height % unit != 0 || spec->width % unit != 0) {
    throw Error("shards of {}x{} are not whole tiles", spec->height, spec->width);
  }
  height_ = spec->height / unit;
  width_ = spec->width / unit;
  tiles_ = tensor.tiled() ? height_ * width_ : ceil_div(height_ * width_, kTileSide * kTileSide);
  size_ = (tensor.tiled() ? tile_size(tensor.dtype) : element_size(tensor.dtype)) * (height_ * width_);

  const int64_t rows = tensor.rows() / unit;
  const int64_t columns = tensor.padded_width() / unit;
  across_ = ceil_div(columns, width_);
  for (int64_t down = 0; down * height_ < rows; ++down) {
    for (int64_t across = 0; across < across_; ++across) {
      shards_.push_back({shard_core(tensor.memory, down, across), Range{down * height_, height_}.clipped(rows),
                         Range{across * width_, width_}.clipped(columns)});
    }
  }
}

const Shard* ShardGrid::on(LogicalCore core) const {
  const auto shard = std::ranges::find(shards_, core, &Shard::core);
  return shard == shards_.end() ? nullptr : &*shard;
}

CoreRange bounding_box(const std::vector<LogicalCore>& cores) {
  ShardSpec spec;
  for (const LogicalCore core : cores) spec.grid.push_back({core, core});
  return spec.bounding_box();
}

}  // namespace tensim::kernels
