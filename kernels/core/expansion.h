// Collects the device ops that TTNN's host code launches for one call.
#pragma once

#include "base/error.h"
#include "kernels/core/ops.h"

namespace tensim::kernels {

class Expansion {
 public:
  Expansion(const Call& call, const sim::Board& board) : call_(call), board_(board) {}

  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] const sim::Board& board() const { return board_; }
  [[nodiscard]] const TensorSpec& input() const { return call_.inputs.at(0); }
  [[nodiscard]] const TensorSpec& input(NamesOperand auto name) const { return call_.input(name); }
  [[nodiscard]] const TensorSpec& output() const { return call_.outputs.at(0); }

  // Adds one device op. Without tensors of its own, it has the call's.
  void launch(DeviceOp op) { launches_.ops.push_back(std::move(op)); }
  void launch(Params<DeviceOpType> params) { launch({call_, std::move(params)}); }
  TensorSpec launch(Params<DeviceOpType> params, std::vector<TensorSpec> inputs, TensorSpec output);

  // Adds whatever another TTNN call launches.
  void invoke(const Call& call);
  TensorSpec invoke(Params<CallType> params, std::vector<TensorSpec> inputs, TensorSpec output);
  // The same for this call on views of its tensors. Its approximations count too.
  void continue_as(const Call& viewed);

  // Says in what way the call is timed as something else.
  void approximate(std::string_view clause) { add_approximation(launches_.approximation, clause); }

  // These launch nothing if there is nothing to do.
  TensorSpec to_layout(const TensorSpec& tensor, Layout layout);
  TensorSpec to_memory(const TensorSpec& tensor, const MemoryConfig& memory);
  // The tensor in the memory of the output, where most calls keep their intermediates.
  [[nodiscard]] TensorSpec beside_output(const TensorSpec& tensor) const;
  // So that a tile's padding cannot reach a result. A block format is filled as bfloat16, and cast back.
  TensorSpec fill_pad(const TensorSpec& tensor);
  TensorSpec reshape(const TensorSpec& tensor, Shape shape);
  TensorSpec swap_dims(const TensorSpec& tensor, int first, int second);

  // Converts a result to the call's shape, layout and memory.
  void deliver(const TensorSpec& result);
  // Launches the op on copies of its inputs in this layout, for what its kernels cannot do in the other.
  void launch_in(Layout layout, Params<DeviceOpType> params);

  Launches take() { return std::move(launches_); }

 private:
  const Call& call_;
  const sim::Board& board_;
  Launches launches_;
};

TensorSpec with_shape(TensorSpec tensor, Shape shape);

TensorSpec with_layout(TensorSpec tensor, Layout layout);

TensorSpec with_memory(TensorSpec tensor, MemoryConfig memory);

// Throws unless `dim` is one of the tensor's dimensions.
void check_dim(const TensorSpec& tensor, int dim);

}  // namespace tensim::kernels
