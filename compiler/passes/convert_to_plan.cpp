// Replaces each TTIR op by the plan op that its row names. The decompositions have left only ops that have one.
#include "compiler/dialects/dialects.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {

LogicalResult convert_to_plan(FuncOp function, const Target& /*target*/) {
  mlir::IRRewriter rewriter(function.getContext());
  for (Operation& op : llvm::make_early_inc_range(function.front())) {
    if (!isa<TtirOp>(op)) continue;
    auto row = cast<TtirOp>(op);
    if (row.ttnn_name().empty())
      return op.emitOpError() << "has no TTNN call of its own; run the decompose passes first";
    rewriter.setInsertionPoint(&op);
    rewriter.replaceOp(&op, rewriter.create(op.getLoc(), rewriter.getStringAttr("plan." + row.ttnn_name()),
                                            op.getOperands(), op.getResultTypes(), op.getAttrDictionary().getValue()));
  }
  return success();
}

}  // namespace tensim::compiler
