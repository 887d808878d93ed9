// Level 0's placement: every tensor is interleaved in DRAM and tiled, but for those that TTNN takes or gives in rows.
#include "compiler/dialects/calls.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

bool gives_rows(Operation* op) {
  if (auto pad = dyn_cast<ttnn::PadOp>(op)) {
    const Dims before(ArrayRef(std::get<kernels::Pad>(pad.call().params).before));
    return llvm::any_of(before, [](int64_t size) { return size > 0; });
  }
  if (auto part = dyn_cast<ttnn::MeshPartitionOp>(op)) {
    const int dim = input_axis(op, part.getDim());
    return dim >= rank_of(part) - 2 && shape_of(part)[dim] % kernels::kTileSide != 0;
  }
  return isa<ttnn::ArgMaxOp, ttnn::UpsampleOp, ttnn::ScatterOp>(op);
}

bool is_product(Operation* op) {
  auto conv = dyn_cast<ttnn::Conv2dOp>(op);
  return conv && window_of(conv).is_pointwise();
}

bool needs_rows(mlir::OpOperand& use) {
  Operation* op = use.getOwner();
  const unsigned place = use.getOperandNumber();
  // Tiles would pad a few channels to 32.
  if (isa<ttnn::Conv2dOp, ttnn::ConvTranspose2dOp, ttnn::MaxPool2dOp, ttnn::AvgPool2dOp>(op))
    return place == 0 && shape_of(use.get()).back() < kernels::kTileSide && !is_product(op);
  // Positions, page tables and users.
  if (isa<ttnn::SdpaDecodeOp, ttnn::PagedSdpaDecodeOp, ttnn::PagedUpdateCacheOp, ttnn::PagedFillCacheOp>(op))
    return place > 1 && element_of(use.get()).isInteger();
  return isa<ttnn::GroupNormOp>(op) ? place > 0 : isa<ttnn::EmbeddingOp>(op) || gives_rows(op);
}

// In tiles, each 3x3 window of a convolution's raw weights would be padded to 32x32.
bool wants_rows(mlir::OpOperand& use) {
  return needs_rows(use) || (isa<ttnn::PrepareConvWeightsOp, ttnn::PrepareConvTranspose2dWeightsOp>(use.getOwner()) &&
                             use.getOperandNumber() == 0);
}

RankedTensorType laid_out(Value value, kernels::Layout layout) {
  kernels::TensorSpec spec = spec_of(value);
  spec.layout = layout;
  return with_layout(value, spec);
}

LogicalResult assign(Value value) {
  if (!device_dtype(element_of(value))) {
    return mlir::emitError(value.getLoc()) << "the device has no " << element_of(value) << "; run narrow-types first";
  }
  if (type_of(value).getEncoding()) return success();
  const bool from_host = !llvm::isa_and_present<DeviceCall>(value.getDefiningOp());
  const bool rows =
      from_host ? !value.use_empty() && llvm::all_of(value.getUses(), wants_rows) : gives_rows(value.getDefiningOp());
  value.setType(laid_out(value, rows ? kernels::Layout::RowMajor : kernels::Layout::Tile));
  return success();
}

// Converts a value once, just before its first user that takes the other layout.
void convert_for_users(Value value) {
  const bool tiled = spec_of(value).tiled();
  SmallVector<mlir::OpOperand*> uses;
  for (mlir::OpOperand& use : value.getUses()) {
    if (tiled ? needs_rows(use) : !wants_rows(use) && !isa<mlir::func::ReturnOp>(use.getOwner())) uses.push_back(&use);
  }
  if (uses.empty()) return;
  Operation* first = (*llvm::min_element(uses, [](mlir::OpOperand* a, mlir::OpOperand* b) {
                       return a->getOwner()->isBeforeInBlock(b->getOwner());
                     }))->getOwner();
  mlir::OpBuilder builder(first);
  const Value converted =
      ttnn::ToLayoutOp::create(builder, tiled ? first->getLoc() : value.getLoc(),
                               laid_out(value, tiled ? kernels::Layout::RowMajor : kernels::Layout::Tile), value);
  for (mlir::OpOperand* use : uses) use->set(converted);
}

}  // namespace

LogicalResult assign_layouts(FuncOp function, const Target& /*target*/) {
  SmallVector<Value> values(function.getArguments());
  for (Operation& op : function.front()) llvm::append_range(values, op.getResults());
  for (const Value value : values) {
    if (failed(assign(value))) return failure();
  }
  llvm::for_each(values, convert_for_users);
  update_signature(function);
  return success();
}

}  // namespace tensim::compiler
