// From plan ops and their types to the kernels' Call and TensorSpec. The rows in the .td files call these.
#pragma once

#include "compiler/dialects/dialects.h"
#include "compiler/dialects/mesh.h"

namespace tensim::compiler {

// Unset for an element type that the device lacks.
std::optional<kernels::DataType> device_dtype(Type element);

// A tensor without a layout counts as tiled and interleaved in DRAM.
kernels::TensorSpec spec_of(Value value);
// The type of `value`, with the format, layout and memory of `spec`.
RankedTensorType with_layout(Value value, const kernels::TensorSpec& spec);

RankedTensorType with_memory(Value value, const kernels::MemoryConfig& memory);
RankedTensorType with_dtype(Value value, kernels::DataType dtype);

// The functions that an op applies to its result, or a binary op to an operand.
inline constexpr StringRef kOnOutput = "plan.activations";
inline constexpr StringRef kOnFirst = "plan.a_activations";
inline constexpr StringRef kOnSecond = "plan.b_activations";
std::vector<kernels::Activation> activations_of(Operation* op, StringRef attribute);
void set_activations(Operation* op, StringRef attribute, const std::vector<kernels::Activation>& chain);

// What the call launches. If TTNN would refuse it, the reason is reported at the op.
FailureOr<std::vector<kernels::DeviceOp>> device_ops_of(DeviceCall op, const sim::Board& board);

// The op's tensors and compute config. Without `operands` it has all of its own. With them, they are in the order of
// the params' names, and null where one is absent.
kernels::Call call_of(Operation* op, kernels::Params<kernels::CallType> params);
kernels::Call call_of(Operation* op, kernels::Params<kernels::CallType> params, ArrayRef<Value> operands);

std::vector<kernels::ShapeRef> operand_shapes(Operation* op);
// A dimension of the first operand, as the kernels count it.
int input_axis(Operation* op, int64_t dim);
inline std::vector<int> narrowed(DimsRef dims) { return {dims.begin(), dims.end()}; }

template <typename Op>
  requires requires(Op op) { op.getBatchSize(); }
kernels::Window window_of(Op op) {
  return {op.getBatchSize(), op.getHeight().value(), op.getWidth().value()};
}

// These are for `takes_rows`. Positions, page tables and users follow the first two operands.
inline bool holds_indices(Operation* op, unsigned place) {
  return place > 1 && element_of(op->getOperand(place)).isInteger();
}
// Tiles would pad a few channels to 32.
inline bool is_narrow_image(Operation* op, unsigned place) {
  return place == 0 && shape_of(op->getOperand(0)).back() < kernels::kTileSide;
}

}  // namespace tensim::compiler
