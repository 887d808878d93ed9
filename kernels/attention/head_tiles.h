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

  Kernel move(DataMover& core, CircularBuffer& buffer, Range rows, bool writing) const {
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      for (TensorPages* tensor : tensors) {
        const Stream stream{
            *tensor, {0, width_of(tensor)}, buffer, 1, [&](int64_t column) { return page(tensor, row, column); }};
        co_await (writing ? write_pages(core, stream) : read_pages(core, stream));
      }
    }
  }
};

// In decode a user's heads are rows of tiles, so they move as rows of faces: one of each tile's two to each RISC.
Kernel gather_face_rows(DataMover& core, Program& program, TensorPages& target, int64_t count, int64_t per_barrier,
                        PageOf source_of, PageOf target_of);

// In decode, the core of a user or a head.
LogicalCore core_for(const TensorPages& output, int64_t index, GridSize grid);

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
