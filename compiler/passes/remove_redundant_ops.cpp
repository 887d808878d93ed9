// Removes ops whose results are unused, and those that repeat an earlier one.
#include <mlir/IR/Dominance.h>
#include <mlir/Transforms/CSE.h>
#include <mlir/Transforms/RegionUtils.h>

#include "compiler/passes/passes.h"

namespace tensim::compiler {

LogicalResult remove_redundant_ops(FuncOp function, const Target& /*target*/) {
  mlir::IRRewriter rewriter(function.getContext());
  (void)mlir::runRegionDCE(rewriter, function.getBody());
  mlir::DominanceInfo dominance(function);
  mlir::eliminateCommonSubExpressions(rewriter, dominance, function);
  return success();
}

}  // namespace tensim::compiler
