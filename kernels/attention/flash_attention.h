// The compute loop of both SDPA kernels: a chunk of queries against chunks of keys, with a running max and sum.
#pragma once

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {

// One of the matrices that a tensor's last two dimensions make.
inline TileMatrix nth_matrix(TensorPages& tensor, int64_t index) {
  const TensorSpec& spec = tensor.spec();
  return {&tensor, index * spec.height_tiles() * spec.width_tiles(), spec.height_tiles(), spec.width_tiles()};
}

struct FlashAttention {
  // Sizes are in tiles.
  FlashAttention(Program& program, LogicalCore core, int64_t q_rows, int64_t k_rows, bool masks, bool approximate_exp);

  Program& program;
  int64_t q_rows;
  int64_t k_rows;
  int64_t key_width;
  int64_t value_width;
  Cycles exp;
  CircularBuffer* q;
  CircularBuffer* k;
  CircularBuffer* v;
  CircularBuffer* mask = nullptr;
  CircularBuffer* scores;
  CircularBuffer* statistic;
  CircularBuffer* sum;  // Of the values so far.
  CircularBuffer* out;

  // Reads a chunk, with a barrier now and then so that all `cores` together do not flood the NoC. What lies past the
  // matrix is padding, and is not read. Without `columns`, the rows are whole.
  Kernel read(DataMover& core, TileMatrix matrix, CircularBuffer& buffer, Range rows, int64_t cores,
              std::optional<Range> columns = {}) const;

  // The writer makes a causal mask, from tiles that it has filled once.
  Kernel make_mask(DataMover& core) const;

  Kernel attend(ComputeEngine& core, bool first, bool masked) const;
  // Folds in what an earlier chunk, or another core, found.
  Kernel rescale(ComputeEngine& core) const;
  Kernel finish(ComputeEngine& core) const;

 private:
  Kernel multiply(ComputeEngine& core, CircularBuffer& in0, CircularBuffer& in1, CircularBuffer& to, int64_t width,
                  int64_t depth) const;
};

}  // namespace tensim::kernels
