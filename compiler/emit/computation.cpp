// What each TTNN op computes, beyond the OpSpec that times it.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include "compiler/dialects/calls.h"
#include "compiler/emit/emit.h"
#include "compiler/passes/arithmetic.h"

namespace tensim::compiler {
namespace {

using kernels::CallDetails;
using kernels::HostType;
using kernels::ReduceFunction;

std::optional<size_t> place_of(const mlir::MutableOperandRange& optional_operand) {
  if (optional_operand.empty()) return std::nullopt;
  return optional_operand[0].getOperandNumber();
}

std::optional<ReduceFunction> scatter_function(std::optional<StringRef> name) {
  return llvm::StringSwitch<std::optional<ReduceFunction>>(name.value_or(""))
      .Case("sum", ReduceFunction::Sum)
      .Case("prod", ReduceFunction::Product)
      .Case("max", ReduceFunction::Max)
      .Case("min", ReduceFunction::Min)
      .Default(std::nullopt);
}

CallDetails details_of(Operation* call) {
  return llvm::TypeSwitch<Operation*, CallDetails>(call)
      .Case([](ttnn::ScatterOp op) { return CallDetails{.combine = scatter_function(op.getReduce())}; })
      .Case([](ttnn::CumProdOp) { return CallDetails{.combine = ReduceFunction::Product}; })
      .Case([](ttnn::BitcastOp) { return CallDetails{.keeps_bits = true}; })
      .Case([](ttnn::LogicalShiftRightOp) { return CallDetails{.logical_shift = true}; })
      .Case([](ttnn::ConvTranspose2dOp op) { return CallDetails{.spacing = op.getStride().vec()}; })
      .Case([](ttnn::AvgPool2dOp op) {
        return op.getOverhang() ? CallDetails{.overhang = op.getOverhang()->vec()} : CallDetails{};
      })
      .Case<ttnn::LayerNormOp, ttnn::RmsNormOp, ttnn::GroupNormOp>([](auto op) {
        return CallDetails{.weight = place_of(op.getWeightMutable()), .bias = place_of(op.getBiasMutable())};
      })
      .Case<ttnn::SdpaOp, ttnn::SdpaDecodeOp, ttnn::PagedSdpaDecodeOp>([](auto op) {
        // A mask takes the place of the causal one, as it does in the OpSpec.
        return CallDetails{.causal = op.getIsCausal() && !op.getMask(),
                           .sliding_window = op.getSlidingWindowSize(),
                           .mask = place_of(op.getMaskMutable()),
                           .positions = place_of(op.getPositionsMutable()),
                           .page_table = place_of(op.getPageTableMutable()),
                           .sink = place_of(op.getSinkMutable())};
      })
      .Case([](ttnn::UpdateCacheOp op) { return CallDetails{.first_user = op.getBatchOffset(), .positions = 2}; })
      .Case([](ttnn::FillCacheOp op) {
        return CallDetails{.first_user = op.getBatchOffset(), .positions = place_of(op.getPositionsMutable())};
      })
      .Case([](ttnn::PagedUpdateCacheOp op) {
        return CallDetails{.positions = 2, .page_table = place_of(op.getPageTableMutable())};
      })
      .Case([](ttnn::PagedFillCacheOp op) {
        return CallDetails{.page_table = 2, .users = place_of(op.getUsersMutable())};
      })
      .Default(CallDetails{});
}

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
      .Case([&](DeviceCall call) { work = kernels::DeviceWork{call.call(), details_of(op), has_64_bits(op)}; })
      .Case([&](ttnn::ConstantOp constant) { work = constant_of(constant.getValue()); })
      .Case([&](ttnn::FullOp full) { work = kernels::Sequence{full.getFillValue()}; })
      .Case([&](ttnn::ArangeOp arange) {
        work = kernels::Sequence{static_cast<double>(arange.getStart()), static_cast<double>(arange.getStep())};
      })
      .Case([&](ttnn::PrepareConvWeightsOp prepare) { work = kernels::PrepareConvWeights{prepare.getGroups()}; })
      .Case([&](ttnn::PrepareConvTranspose2dWeightsOp prepare) {
        work = kernels::PrepareConvWeights{prepare.getGroups(), true, prepare.getMirrorKernel()};
      });
  return computation;
}

}  // namespace tensim::compiler
