// From TTNN ops and their types to the kernels' OpSpec and TensorSpec. The rows in the .td files call these.
#pragma once

#include "compiler/dialects/dialects.h"
#include "compiler/dialects/mesh.h"
#include "sim/board/board.h"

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
inline constexpr StringRef kOnOutput = "ttnn.activations";
inline constexpr StringRef kOnFirst = "ttnn.a_activations";
inline constexpr StringRef kOnSecond = "ttnn.b_activations";
std::vector<kernels::Activation> activations_of(Operation* op, StringRef attribute);
void set_activations(Operation* op, StringRef attribute, const std::vector<kernels::Activation>& chain);

// Gives the op the program config of `call`.
void set_config(Operation* op, const kernels::OpSpec& call);

// What the call launches. If TTNN would refuse it, the reason is reported at the op.
FailureOr<std::vector<kernels::OpSpec>> device_ops_of(DeviceCall op, const sim::Board& board);

// The op's tensors and compute config. The kernels take only the first `inputs` operands, if that is set.
kernels::OpSpec call_of(Operation* op, kernels::OpParams params, std::optional<size_t> inputs = std::nullopt);
// A dimension of the first operand, as the kernels count it.
int input_axis(Operation* op, int64_t dim);

template <typename Op>
kernels::Window window_of(Op op) {
  return {op.getBatchSize(), op.getHeight().value(), op.getWidth().value()};
}

kernels::UnaryFunction gelu_function(std::optional<StringRef> approximate);
kernels::OpSpec unary_call(Operation* op, kernels::UnaryFunction function, std::vector<double> arguments);
kernels::OpSpec binary_call(Operation* op, kernels::BinaryFunction function, std::optional<double> scalar);
kernels::OpSpec matmul_call(Operation* op, ttnn::MatmulConfigAttr config, bool transpose_a, bool transpose_b);
kernels::OpSpec reduce_call(Operation* op, kernels::ReduceFunction function, std::optional<DimsRef> dims);
kernels::OpSpec top_k_call(Operation* op, int64_t dim, bool largest);
kernels::OpSpec argmax_call(ttnn::ArgMaxOp op);
kernels::OpSpec permute_call(ttnn::PermuteOp op);
kernels::OpSpec pad_call(ttnn::PadOp op);
kernels::OpSpec slice_call(ttnn::SliceOp op);
kernels::OpSpec to_layout_call(ttnn::ToLayoutOp op);
kernels::OpSpec upsample_call(ttnn::UpsampleOp op);
kernels::OpSpec paged_fill_call(ttnn::PagedFillCacheOp op);
kernels::OpSpec split_heads_call(ttnn::SplitHeadsOp op);
kernels::OpSpec concatenate_heads_call(ttnn::ConcatenateHeadsOp op);
kernels::OpSpec point_to_point_call(ttnn::CollectivePermuteOp op);
kernels::OpSpec ring_attention_call(ttnn::RingAttentionOp op);

}  // namespace tensim::compiler
