// Level 0's placement: every tensor is interleaved in DRAM and tiled, but for those that TTNN takes or gives in rows,
// and those of the ops that choose-layouts has marked.
#include "compiler/dialects/calls.h"
#include "compiler/fusions/fusions.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

// A convolution or a pool that is marked only reads its image in rows.
bool rearranges_rows(Operation* op) { return op->hasAttr(kInRows) && only_moves_elements(op); }

bool needs_rows(mlir::OpOperand& use) {
  auto call = dyn_cast<DeviceCall>(use.getOwner());
  const unsigned place = use.getOperandNumber();
  return call && (call.takes_rows(place) || rearranges_rows(call) || (place == 0 && call->hasAttr(kInRows)));
}

// In tiles, each 3x3 window of a convolution's raw weights would be padded to 32x32.
bool wants_rows(mlir::OpOperand& use) {
  return needs_rows(use) || (isa<plan::PrepareConvWeightsOp, plan::PrepareConvTranspose2dWeightsOp>(use.getOwner()) &&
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
  auto call = value.getDefiningOp<DeviceCall>();
  const bool rows = call ? call.gives_rows() || rearranges_rows(call)
                         : !value.use_empty() && llvm::all_of(value.getUses(), wants_rows);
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
      plan::ToLayoutOp::create(builder, tiled ? first->getLoc() : value.getLoc(),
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
  for (Operation& op : function.front()) op.removeAttr(kInRows);
  update_signature(function);
  return success();
}

}  // namespace tensim::compiler
