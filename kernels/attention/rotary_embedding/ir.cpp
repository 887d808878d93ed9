// Rotary embedding in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/attention/rotary_embedding/op.h"

namespace tensim::compiler {
namespace {

template <typename Op>
LogicalResult verify_rotary(Op op) {
  const kernels::Shape shape = op.infer_shape();
  const bool are_floats =
      llvm::none_of(op->getOperands(), [](Value operand) { return element_of(operand).isInteger(); });
  if (shape[3] % 2 != 0 || !are_floats) return op.emitOpError() << "needs floats, in rows of an even length";
  return expect_result(op, shape);
}

}  // namespace

}  // namespace tensim::compiler
