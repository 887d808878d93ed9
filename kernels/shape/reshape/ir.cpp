// Reshapes in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/shape/reshape/op.h"

namespace tensim::compiler {
namespace {

LogicalResult verify_reshape(Operation* op) {
  const DimsRef to = shape_of(op->getResult(0));
  kernels::expect_same_volume(shape_of(op->getOperand(0)), to);
  return expect_moved(op, to);
}

}  // namespace

}  // namespace tensim::compiler
