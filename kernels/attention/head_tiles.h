// What the ops that split and join heads share: where a head's tiles lie, and the kernels that regroup them.
#pragma once

#include "kernels/core/streams.h"

namespace tensim::kernels {

// For one row of tiles of the sequence: which tensor and page each of its tiles belongs to, on the side with heads.
struct HeadTiles {
  std::vector<TensorPages*> tensors;
  int64_t sequence_tiles = 1;
  bool transposes_second = false;

  [[nodiscard]] bool transposed(const TensorPages* tensor) const {
    return transposes_second && tensor == tensors.at(1);
  }
  [[nodiscard]] int64_t head_tiles(const TensorPages* tensor) const {
    return transposed(tensor) ? tensor->spec().height_tiles() : tensor->spec().width_tiles();
  }
  [[nodiscard]] int64_t width_of(const TensorPages* tensor) const {
    return tensor->spec().dim(-3) * head_tiles(tensor);
  }

  [[nodiscard]] int64_t page(const TensorPages* tensor, int64_t row, int64_t column) const {
    const int64_t across = head_tiles(tensor);
    const int64_t head = row / sequence_tiles * tensor->spec().dim(-3) + column / across;
    const int64_t position = row % sequence_tiles;
    const int64_t within =
        transposed(tensor) ? column % across * sequence_tiles + position : position * across + column % across;
    return head * sequence_tiles * across + within;
  }
};

// In decode a user's heads are rows of tiles, so they move as rows of faces: one of each tile's two to each RISC.
// The caller ends with a barrier.
Kernel gather_face_rows(DataMover& core, Program& program, TensorPages& target, int64_t count, PageOf source_of,
                        PageOf target_of);

// For a fused op's second half: the first `count` cores of the grid that are not `taken`, or as many as there are.
std::vector<LogicalCore> cores_beside(const std::vector<LogicalCore>& taken, size_t count, GridSize grid);

// In decode, the core of a user or a head.
LogicalCore core_for(const TensorPages& output, int64_t index, GridSize grid);

// A run of the cores, in their order. Throws an Error if there are too few.
std::vector<CoreRange> some_cores(const std::vector<CoreRange>& cores, Range run);
// Equal shards of whole matrices.
MemoryConfig matrix_shards(const TensorSpec& tensor, std::vector<CoreRange> cores);
// A core for each user of [1, users, heads, size].
inline MemoryConfig user_shards(const TensorSpec& heads, GridSize grid) {
  return matrix_shards(heads, some_cores(first_cores(grid.cores(), grid), {0, heads.batches()}));
}

// Where a core's input shard holds just the heads of its output shards, it regroups them within its own L1.
bool stays_on_its_cores(Program& program);
// One read for each row of tiles of each head.
Kernel regroup_heads(DataMover& core, Program& program, int64_t tiles, int64_t head_tiles, CircularBuffer* buffer);

// TTNN's calls take [B, S, width], and pass their kernels a view of it as [B, 1, S, width].
inline TensorSpec with_head_dimension(TensorSpec tensor) {
  tensor.shape = {tensor.dim(0), 1, tensor.dim(-2), tensor.dim(-1)};
  return tensor;
}

}  // namespace tensim::kernels
