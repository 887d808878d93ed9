// Which part of a sharded tensor lies on which core.
#pragma once

#include "kernels/core/tensor_spec.h"
#include "kernels/core/work_split.h"

namespace tensim::kernels {

// Rows and columns count tiles in a tiled tensor, and elements in a row-major one. They stop at the tensor's edge.
struct Shard {
  LogicalCore core;
  Range rows;
  Range columns;
};

class ShardGrid {
 public:
  // Throws if the shard spec is missing, is not in whole tiles, or has too few cores.
  explicit ShardGrid(const TensorSpec& tensor);

  // A whole shard's size, and the number of shards each way.
  [[nodiscard]] int64_t height() const { return height_; }
  [[nodiscard]] int64_t width() const { return width_; }
  [[nodiscard]] int64_t down() const { return std::ssize(shards_) / across_; }
  [[nodiscard]] int64_t across() const { return across_; }
  [[nodiscard]] int64_t tiles() const { return tiles_; }
  [[nodiscard]] Bytes size() const { return size_; }

  [[nodiscard]] const Shard& at(int64_t down, int64_t across) const { return shards_[down * across_ + across]; }
  [[nodiscard]] const std::vector<Shard>& all() const { return shards_; }
  [[nodiscard]] const Shard* on(LogicalCore core) const;

 private:
  int64_t height_ = 0;
  int64_t width_ = 0;
  int64_t across_ = 0;
  int64_t tiles_ = 0;
  Bytes size_;
  std::vector<Shard> shards_;
};

// The core of shard (down, across), which need not hold any of the tensor.
LogicalCore shard_core(const MemoryConfig& memory, int64_t down, int64_t across);

CoreRange bounding_box(const std::vector<LogicalCore>& cores);

}  // namespace tensim::kernels
