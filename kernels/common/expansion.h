// Collects the device ops that TTNN's host code launches for one call.
#pragma once

#include "kernels/op_spec.h"
#include "sim/board/board.h"

namespace tensim::kernels {

class Expansion {
 public:
  Expansion(const OpSpec& call, const sim::Board& board) : call_(call), board_(board) {}

  [[nodiscard]] const OpSpec& call() const { return call_; }
  [[nodiscard]] const sim::Board& board() const { return board_; }
  [[nodiscard]] const TensorSpec& input(size_t index = 0) const;
  [[nodiscard]] const TensorSpec& output() const;

  // Each returns its result. `launch` adds one device op, and `invoke` whatever another TTNN call launches.
  TensorSpec launch(OpParams params, std::vector<TensorSpec> inputs, TensorSpec output);
  TensorSpec invoke(OpParams params, std::vector<TensorSpec> inputs, TensorSpec output);
  void launch(OpSpec op) { ops_.push_back(std::move(op)); }

  // These launch nothing if there is nothing to do.
  TensorSpec to_layout(const TensorSpec& tensor, Layout layout);
  TensorSpec to_memory(const TensorSpec& tensor, const MemoryConfig& memory);
  // The tensor in the memory of the output, where most calls keep their intermediates.
  [[nodiscard]] TensorSpec beside_output(const TensorSpec& tensor) const;
  TensorSpec reshape(const TensorSpec& tensor, Shape shape);
  TensorSpec swap_dims(const TensorSpec& tensor, int first, int second);
  // Converts a result to the call's shape, layout and memory.
  void deliver(const TensorSpec& result);

  // Launches the op on row-major copies of its inputs, for what its kernels cannot do in tiles.
  void launch_row_major(OpParams params);

  std::vector<OpSpec> take() { return std::move(ops_); }

 private:
  const OpSpec& call_;
  const sim::Board& board_;
  std::vector<OpSpec> ops_;
};

TensorSpec with_shape(TensorSpec tensor, Shape shape);
TensorSpec with_layout(TensorSpec tensor, Layout layout);
TensorSpec with_memory(TensorSpec tensor, MemoryConfig memory);

// Throws unless `dim` is one of the tensor's dimensions.
void check_dim(const TensorSpec& tensor, int dim);

}  // namespace tensim::kernels
