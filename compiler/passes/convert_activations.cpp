// Keeps activations in a block format, from each op that can write one for as far as the ops after it can read it.
#include <llvm/ADT/SetVector.h>

#include "compiler/dialects/calls.h"
#include "compiler/passes/constants.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

// Whether the op's results have the format of this operand.
bool passes_on(mlir::OpOperand& use) {
  Operation* op = use.getOwner();
  if (use.getOperandNumber() != 0 || !isa<DeviceCall>(op)) return false;
  if (isa<plan::ReshapeOp>(op)) return is_view(shape_of(use.get()), shape_of(op->getResult(0)));
  if (auto slice = dyn_cast<plan::SliceOp>(op)) {
    const auto on_edge = [](int64_t begin) { return begin % kernels::kTileSide == 0; };
    return op->getNumOperands() == 1 && rank_of(slice) > 1 && llvm::all_of(slice.getBegins().take_back(2), on_edge) &&
           volume(slice.getStep()) == 1;
  }
  return traits_of(op).keeps_block_format && !isa<plan::TypecastOp>(op);
}

// Softmax is not among them: a mask's minus infinity would set the exponent of the scores beside it.
bool reads_blocks(mlir::OpOperand& use) {
  Operation* op = use.getOwner();
  if (isa<plan::SdpaOp>(op)) return use.getOperandNumber() < 3;
  return chooses_format(op) || traits_of(op).reads_block_format || isa<mlir::func::ReturnOp>(op) ||
         (isa<plan::TypecastOp>(op) && !element_of(op->getResult(0)).isInteger());
}

// The values that share a result's format, and their uses that cannot take a block format.
struct Reach {
  llvm::SetVector<Value> values;
  SmallVector<mlir::OpOperand*> refusals;

  explicit Reach(Value result) {
    values.insert(result);
    for (size_t next = 0; next < values.size(); ++next) {
      for (mlir::OpOperand& use : Value(values[next]).getUses()) {
        if (passes_on(use)) {
          values.insert_range(use.getOwner()->getResults());
        } else if (!reads_blocks(use)) {
          refusals.push_back(&use);
        }
      }
    }
  }

  void convert(kernels::DataType dtype) const {
    for (mlir::OpOperand* use : refusals) {
      mlir::OpBuilder builder(use->getOwner());
      use->set(plan::TypecastOp::create(builder, use->getOwner()->getLoc(), use->get().getType(), use->get()));
    }
    for (Value value : values) value.setType(with_dtype(value, dtype));
  }
};

}  // namespace

bool chooses_format(Operation* op) {
  const bool is_arithmetic = traits_of(op).is_product || isa<plan::AddOp, plan::SubtractOp, plan::MultiplyOp>(op);
  return is_arithmetic && !element_of(op->getResult(0)).isInteger();
}

void set_format(Operation* op, kernels::DataType dtype) {
  if (spec_of(op->getResult(0)).dtype != dtype) Reach(op->getResult(0)).convert(dtype);
  update_signature(op->getParentOfType<FuncOp>());
}

LogicalResult convert_activations(FuncOp function, const Target& target) {
  if (!target.options.block_format()) return success();
  // An add that only feeds another may be building a mask, or the positions of a rotary embedding.
  llvm::DenseSet<Value> activations;
  for (Operation& op : function.front()) {
    const bool is_layer = traits_of(&op).is_product;
    const auto is_activation = [&](Value operand) { return activations.contains(operand); };
    if (op.hasAttr(kEvaluatedOnce) || !chooses_format(&op) ||
        !(is_layer || llvm::any_of(op.getOperands(), is_activation)))
      continue;
    const Reach reach(op.getResult(0));
    const auto is_sensitive = [](Value value) {
      return llvm::isa_and_present<plan::SinOp, plan::CosOp, plan::ExpOp>(value.getDefiningOp());
    };
    if (!reach.refusals.empty() || llvm::any_of(reach.values, is_sensitive)) continue;
    reach.convert(*target.options.dtype);
    activations.insert_range(reach.values);
  }
  update_signature(function);
  return success();
}

}  // namespace tensim::compiler
