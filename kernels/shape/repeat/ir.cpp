// Repeats and broadcasts in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/shape/repeat/op.h"

namespace tensim::compiler {
namespace {

LogicalResult verify_repeat(Operation* op) {
  const DimsRef to = shape_of(op->getResult(0));
  kernels::expect_multiples(shape_of(op->getOperand(0)), to);
  return expect_moved(op, to);
}

LogicalResult verify_broadcast(ttir::BroadcastOp op) {
  const DimsRef from = shape_of(op.getInput());
  if (broadcasts_to(from, shape_of(op))) return expect_moved(op, shape_of(op));
  return op.emitOpError() << "cannot broadcast " << shape_text(from) << " to " << shape_text(shape_of(op));
}

}  // namespace

}  // namespace tensim::compiler
