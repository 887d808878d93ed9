#include "compiler/dialects/calls.h"

#include "kernels/core/ops.h"

namespace tensim::compiler {

using kernels::DataType;

const kernels::Traits& traits_of(Operation* op) {
  if (auto call = dyn_cast<DeviceCall>(op)) return call.traits();
  auto row = dyn_cast<TtirOp>(op);
  return row ? row.traits() : kNoTraits;
}

std::string ttnn_name(Operation* op) { return "ttnn." + op->getName().stripDialect().str(); }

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
  const auto layout = llvm::dyn_cast_if_present<plan::LayoutAttr>(type_of(value).getEncoding());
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
  return type_of(value).cloneWithEncoding(plan::LayoutAttr::of(value.getContext(), spec));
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
    if (const auto activation = dyn_cast<plan::ActivationAttr>(step)) chain.push_back(activation.value());
  }
  return chain;
}

void set_activations(Operation* op, StringRef attribute, const std::vector<kernels::Activation>& chain) {
  SmallVector<Attribute> list;
  for (const kernels::Activation& step : chain) list.push_back(plan::ActivationAttr::of(op->getContext(), step));
  op->setAttr(attribute, mlir::ArrayAttr::get(op->getContext(), list));
}

FailureOr<std::vector<kernels::DeviceOp>> device_ops_of(DeviceCall op, const sim::Board& board) {
  try {
    return kernels::device_ops(op.call(), board);
  } catch (const std::exception& error) {
    return op->emitError() << ttnn_name(op) << " on " << shape_text(shape_of(op->getOperand(0))) << ": "
                           << error.what();
  }
}

kernels::Call call_of(Operation* op, kernels::Params<kernels::CallType> params) {
  return call_of(op, std::move(params), SmallVector<Value>(op->getOperands()));
}

kernels::Call call_of(Operation* op, kernels::Params<kernels::CallType> params, ArrayRef<Value> operands) {
  kernels::Call call(std::move(params), {}, {});
  call.inputs.reserve(operands.size());
  unsigned absent = 0;
  for (const auto [name, operand] : llvm::enumerate(operands)) {
    if (operand) {
      call.inputs.push_back(spec_of(operand));
      call.omitted = absent;
    } else {
      absent |= 1U << name;
    }
  }
  for (const Value result : op->getResults()) call.outputs.push_back(spec_of(result));
  if (const auto compute = op->getAttrOfType<plan::ComputeConfigAttr>("compute_config")) call.compute = compute.value();
  return call;
}

int input_axis(Operation* op, int64_t dim) { return static_cast<int>(axis(dim, rank_of(op->getOperand(0)))); }

std::vector<kernels::ShapeRef> operand_shapes(Operation* op) {
  std::vector<kernels::ShapeRef> shapes;
  shapes.reserve(op->getNumOperands());
  for (const Value operand : op->getOperands()) shapes.emplace_back(shape_of(operand));
  return shapes;
}

}  // namespace tensim::compiler
