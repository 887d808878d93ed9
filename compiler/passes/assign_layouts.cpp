// Level 0's placement: every tensor is interleaved in DRAM and tiled, but for those that are read by the row.
#include "compiler/dialects/calls.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

bool is_embedding_table(mlir::OpOperand& use) {
  return isa<ttnn::EmbeddingOp>(use.getOwner()) && use.getOperandNumber() == 1;
}

// In tiles, each 3x3 window of a convolution's raw weights would be padded to 32x32.
bool wants_rows(mlir::OpOperand& use) {
  return is_embedding_table(use) ||
         (isa<ttnn::PrepareConvWeightsOp, ttnn::PrepareConvTranspose2dWeightsOp>(use.getOwner()) &&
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
  const bool rows = from_host && !value.use_empty() && llvm::all_of(value.getUses(), wants_rows);
  value.setType(laid_out(value, rows ? kernels::Layout::RowMajor : kernels::Layout::Tile));
  return success();
}

}  // namespace

LogicalResult assign_layouts(FuncOp function, const Target& /*target*/) {
  SmallVector<Value> values(function.getArguments());
  for (Operation& op : function.front()) llvm::append_range(values, op.getResults());
  for (const Value value : values) {
    if (failed(assign(value))) return failure();
  }
  for (ttnn::EmbeddingOp op : function.getOps<ttnn::EmbeddingOp>()) {
    const Value table = op.getTable();
    if (!spec_of(table).tiled()) continue;
    mlir::OpBuilder builder(op);
    op.getTableMutable().assign(
        ttnn::ToLayoutOp::create(builder, op.getLoc(), laid_out(table, kernels::Layout::RowMajor), table));
  }
  update_signature(function);
  return success();
}

}  // namespace tensim::compiler
