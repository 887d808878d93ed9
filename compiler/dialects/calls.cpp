#include "compiler/dialects/calls.h"

#include "kernels/choices/choices.h"
#include "kernels/ops.h"

namespace tensim::compiler {
namespace {

using kernels::DataType;
using kernels::OpSpec;

std::vector<int> narrowed(DimsRef dims) { return {dims.begin(), dims.end()}; }

// TTNN's transformer calls take [B, S, width], and pass their kernels a view of it as [B, 1, S, width].
void add_head_dimension(kernels::TensorSpec& tensor) {
  tensor.shape = {tensor.dim(0), 1, tensor.dim(-2), tensor.dim(-1)};
}

// Attention's chunks and then any grid, or a convolution's block height and buffers.
constexpr StringRef kTuning = "ttnn.tuning";

// What the optimizer has added to an op.
void add_choices(Operation* op, kernels::OpParams& params) {
  if (op->getDiscardableAttrs().empty()) return;
  const std::vector<kernels::Activation> after = activations_of(op, kOnOutput);
  const auto attribute = op->getAttrOfType<mlir::DenseI64ArrayAttr>(kTuning);
  const DimsRef tuning = attribute ? attribute.asArrayRef() : DimsRef();
  if (auto* unary = std::get_if<kernels::Unary>(&params)) {
    llvm::append_range(unary->chain, after);
  } else if (auto* binary = std::get_if<kernels::Binary>(&params)) {
    binary->on_a = activations_of(op, kOnFirst);
    binary->on_b = activations_of(op, kOnSecond);
    binary->on_output = after;
  } else if (auto* matmul = std::get_if<kernels::Matmul>(&params); matmul != nullptr && !after.empty()) {
    matmul->activation = after[0];
  } else if (auto* conv = std::get_if<kernels::Conv2d>(&params)) {
    if (!after.empty()) conv->activation = after[0];
    if (tuning.size() == 2) conv->tuning = {tuning[0], tuning[1]};
  } else if (auto* attention = std::get_if<kernels::Sdpa>(&params); attention != nullptr && tuning.size() > 1) {
    std::tie(attention->q_chunk, attention->k_chunk) = std::pair(tuning[0], tuning[1]);
    if (tuning.size() == 4) attention->grid = {static_cast<int>(tuning[2]), static_cast<int>(tuning[3])};
  }
}

}  // namespace

std::optional<DataType> device_dtype(Type element) {
  if (element.isF32()) return DataType::Float32;
  if (element.isBF16()) return DataType::BFloat16;
  if (element.isUnsignedInteger(32)) return DataType::UInt32;
  if (element.isUnsignedInteger(16)) return DataType::UInt16;
  if (element.isUnsignedInteger(8)) return DataType::UInt8;
  if (element.isInteger(32)) return DataType::Int32;
  return std::nullopt;
}

kernels::TensorSpec spec_of(Value value) {
  const auto layout = llvm::dyn_cast_if_present<ttnn::LayoutAttr>(type_of(value).getEncoding());
  kernels::TensorSpec spec;
  if (layout) {
    spec = layout.value();
  } else {
    spec.dtype = device_dtype(element_of(value)).value_or(DataType::Float32);
  }
  spec.shape = shape_of(value).vec();
  return spec;
}

RankedTensorType with_layout(Value value, const kernels::TensorSpec& spec) {
  return type_of(value).cloneWithEncoding(ttnn::LayoutAttr::of(value.getContext(), spec));
}

RankedTensorType with_memory(Value value, const kernels::MemoryConfig& memory) {
  kernels::TensorSpec spec = spec_of(value);
  spec.memory = memory;
  return with_layout(value, spec);
}

RankedTensorType with_dtype(Value value, DataType dtype) {
  kernels::TensorSpec spec = spec_of(value);
  spec.dtype = dtype;
  return with_layout(value, spec);
}

std::vector<kernels::Activation> activations_of(Operation* op, StringRef attribute) {
  std::vector<kernels::Activation> chain;
  const auto list = op->getAttrOfType<mlir::ArrayAttr>(attribute);
  for (const Attribute step : list ? list.getValue() : ArrayRef<Attribute>()) {
    if (const auto activation = dyn_cast<ttnn::ActivationAttr>(step)) chain.push_back(activation.value());
  }
  return chain;
}

void set_activations(Operation* op, StringRef attribute, const std::vector<kernels::Activation>& chain) {
  SmallVector<Attribute> list;
  for (const kernels::Activation& step : chain) list.push_back(ttnn::ActivationAttr::of(op->getContext(), step));
  op->setAttr(attribute, mlir::ArrayAttr::get(op->getContext(), list));
}

void set_config(Operation* op, const OpSpec& call) {
  if (const auto* matmul = std::get_if<kernels::Matmul>(&call.params)) {
    if (matmul->config) op->setAttr("program_config", ttnn::MatmulConfigAttr::of(op->getContext(), *matmul->config));
    return;
  }
  Dims tuning;
  for (const kernels::Setting& setting : kernels::settings_of(call)) tuning.push_back(setting.value);
  if (const auto* attention = std::get_if<kernels::Sdpa>(&call.params); attention != nullptr && attention->grid) {
    tuning.append({attention->grid->x, attention->grid->y});
  }
  if (!tuning.empty()) op->setAttr(kTuning, mlir::DenseI64ArrayAttr::get(op->getContext(), tuning));
}

FailureOr<std::vector<OpSpec>> device_ops_of(DeviceCall op, const sim::Board& board) {
  try {
    return kernels::device_ops(op.call(), board);
  } catch (const std::exception& error) {
    return op->emitError() << op->getName().getStringRef() << " on " << shape_text(shape_of(op->getOperand(0))) << ": "
                           << error.what();
  }
}

OpSpec call_of(Operation* op, kernels::OpParams params, std::optional<size_t> inputs) {
  add_choices(op, params);
  OpSpec call{std::move(params)};
  for (const Value operand : op->getOperands().take_front(inputs.value_or(op->getNumOperands()))) {
    call.inputs.push_back(spec_of(operand));
  }
  for (const Value result : op->getResults()) call.outputs.push_back(spec_of(result));
  if (const auto compute = op->getAttrOfType<ttnn::ComputeConfigAttr>("compute_config")) call.compute = compute.value();
  return call;
}

int input_axis(Operation* op, int64_t dim) { return static_cast<int>(axis(dim, rank_of(op->getOperand(0)))); }

kernels::UnaryFunction gelu_function(std::optional<StringRef> approximate) {
  return approximate == "tanh" ? kernels::UnaryFunction::GeluTanh : kernels::UnaryFunction::Gelu;
}

OpSpec unary_call(Operation* op, kernels::UnaryFunction function, std::vector<double> arguments) {
  return call_of(op, kernels::Unary{{{function, std::move(arguments)}}});
}

OpSpec binary_call(Operation* op, kernels::BinaryFunction function, std::optional<double> scalar) {
  // ttnn.pow runs a fixed exponent as a unary op.
  if (function == kernels::BinaryFunction::Power && scalar) {
    return unary_call(op, kernels::UnaryFunction::Power, {*scalar});
  }
  return call_of(op, kernels::Binary{function, scalar});
}

OpSpec matmul_call(Operation* op, ttnn::MatmulConfigAttr config, bool transpose_a, bool transpose_b) {
  kernels::Matmul matmul{.transpose_a = transpose_a, .transpose_b = transpose_b};
  if (config) matmul.config = config.value();
  return call_of(op, matmul);
}

OpSpec reduce_call(Operation* op, kernels::ReduceFunction function, std::optional<DimsRef> dims) {
  return call_of(op, kernels::Reduce{function, narrowed(reduced_axes(dims, rank_of(op->getOperand(0))))});
}

OpSpec top_k_call(Operation* op, int64_t dim, bool largest) {
  const int along = input_axis(op, dim);
  return call_of(op, kernels::TopK{along, shape_of(op->getResult(0))[along], largest});
}

OpSpec argmax_call(ttnn::ArgMaxOp op) {
  const Dims axes = reduced_axes(op.getDimArg(), rank_of(op.getInput()));
  return call_of(op, axes.size() == 1 ? kernels::ArgMax{static_cast<int>(axes[0])} : kernels::ArgMax{});
}

OpSpec permute_call(ttnn::PermuteOp op) { return call_of(op, kernels::Permute{narrowed(op.getPermutation())}); }

OpSpec pad_call(ttnn::PadOp op) {
  kernels::Pad pad{.value = op.getValue()};
  for (size_t place = 0; place < op.getPadding().size(); place += 2) pad.before.push_back(op.getPadding()[place]);
  return call_of(op, pad);
}

OpSpec slice_call(ttnn::SliceOp op) { return call_of(op, kernels::Slice{op.getBegins().vec(), op.getStep().vec()}, 1); }

OpSpec to_layout_call(ttnn::ToLayoutOp op) {
  return spec_of(op).tiled() ? call_of(op, kernels::Tilize{}) : call_of(op, kernels::Untilize{});
}

OpSpec upsample_call(ttnn::UpsampleOp op) {
  const DimsRef scale = op.getScaleFactor();
  return call_of(op, kernels::Upsample{scale.front(), scale.back(), op.getMode() == "bilinear"});
}

// The same tiles move wherever the page table puts them, so the blocks count as one user's long sequence.
OpSpec paged_fill_call(ttnn::PagedFillCacheOp op) {
  OpSpec call = call_of(op, kernels::FillCache{}, 2);
  for (kernels::TensorSpec& tensor : call.inputs) {
    tensor.shape = {1, tensor.dim(1), tensor.dim(0) * tensor.padded_height(), tensor.dim(3)};
  }
  call.outputs = {call.inputs[0]};
  return call;
}

OpSpec split_heads_call(ttnn::SplitHeadsOp op) {
  OpSpec call = call_of(op, kernels::CreateHeads{.transpose_k = op.getTransposeKey()});
  for (kernels::TensorSpec& input : call.inputs) add_head_dimension(input);
  return call;
}

OpSpec concatenate_heads_call(ttnn::ConcatenateHeadsOp op) {
  OpSpec call = call_of(op, kernels::ConcatHeads{});
  add_head_dimension(call.outputs[0]);
  return call;
}

OpSpec point_to_point_call(ttnn::CollectivePermuteOp op) {
  const DimsRef pairs = op.getSourceTargetPairs();
  kernels::PointToPoint params{group_of(op, *axis_of_pairs(mesh_of(op), pairs))};
  for (size_t place = 0; place < pairs.size(); ++place)
    (place % 2 == 0 ? params.senders : params.receivers).push_back(static_cast<int>(pairs[place]));
  return call_of(op, params);
}

// TTNN has no default for its chunks. These divide a chip's sequence.
OpSpec ring_attention_call(ttnn::RingAttentionOp op) {
  const int64_t chunk = std::gcd(shape_of(op)[2], int64_t{128});
  return call_of(
      op, kernels::RingAttention{group_of(op, op.getClusterAxis()), {op.getIsCausal(), op.getScale(), chunk, chunk}});
}

}  // namespace tensim::compiler
