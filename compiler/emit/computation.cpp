// What each plan op computes.
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include "compiler/dialects/calls.h"
#include "compiler/emit/emit.h"
#include "compiler/passes/arithmetic.h"

namespace tensim::compiler {
namespace {

using kernels::HostType;

std::optional<bool> has_64_bits(Operation* op) {
  const auto mark = op->getAttrOfType<mlir::BoolAttr>(kHas64Bits);
  return mark ? std::optional(mark.getValue()) : std::nullopt;
}

kernels::Constant constant_of(mlir::ElementsAttr value) {
  kernels::HostArray array{value.getShapedType().getShape().vec(), host_type(value.getElementType())};
  const auto bytes = std::make_shared<std::vector<char>>();
  if (const auto dense = dyn_cast<mlir::DenseElementsAttr>(value)) {
    if (dense.isSplat()) array.shape = {};
    if (array.type == HostType::Bool) {
      llvm::append_range(*bytes,
                         llvm::make_range(dense.value_begin<bool>(), dense.value_begin<bool>() + volume(array.shape)));
    } else {
      llvm::append_range(*bytes, dense.getRawData());
    }
  } else {
    llvm::append_range(*bytes, cast<mlir::DenseResourceElementsAttr>(value).getData());
  }
  if (std::ssize(*bytes) == volume(array.shape) * kernels::element_bytes(array.type)) {
    array.bytes = std::as_bytes(std::span(*bytes));
    array.owner = bytes;
  }
  return {array};
}

}  // namespace

HostType host_type(Type element) {
  if (element.isInteger(1)) return HostType::Bool;
  if (element.isBF16()) return HostType::BFloat16;
  const int doublings = std::countr_zero(element.getIntOrFloatBitWidth() / 8);
  if (!element.isInteger())
    return doublings == 1 ? HostType::Float16 : doublings == 2 ? HostType::Float32 : HostType::Float64;
  const HostType narrowest = element.isUnsignedInteger() ? HostType::UInt8 : HostType::Int8;
  return static_cast<HostType>(static_cast<int>(narrowest) + doublings);
}

kernels::Computation computation_of(Operation* op) {
  kernels::Computation computation;
  for (const Value result : op->getResults()) computation.outputs.push_back(spec_of(result));
  auto& work = computation.work;
  llvm::TypeSwitch<Operation*>(op)
      .Case([&](DeviceCall call) { work = kernels::DeviceWork{call.call(), has_64_bits(op)}; })
      .Case([&](plan::ConstantOp constant) { work = constant_of(constant.getValue()); })
      .Case([&](plan::FullOp full) { work = kernels::Sequence{full.getFillValue()}; })
      .Case([&](plan::ArangeOp arange) {
        work = kernels::Sequence{static_cast<double>(arange.getStart()), static_cast<double>(arange.getStep())};
      })
      .Case([&](plan::PrepareConvWeightsOp prepare) { work = kernels::PrepareConvWeights{prepare.getGroups()}; })
      .Case([&](plan::PrepareConvTranspose2dWeightsOp prepare) {
        work = kernels::PrepareConvWeights{prepare.getGroups(), true, prepare.getMirrorKernel()};
      });
  return computation;
}

}  // namespace tensim::compiler
