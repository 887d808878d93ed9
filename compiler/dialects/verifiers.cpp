#include "compiler/dialects/verifiers.h"

#include "base/error.h"
#include "compiler/dialects/calls.h"

namespace tensim::compiler {

LogicalResult checked(Operation* op, llvm::function_ref<LogicalResult()> check) {
  try {
    return check();
  } catch (const Error& error) {
    return op->emitOpError() << error.what();
  }
}

LogicalResult expect_shape(Operation* op, StringRef what, Value value, DimsRef expected) {
  if (shape_of(value) == expected) return success();
  return op->emitOpError() << "needs " << what << " of shape " << shape_text(expected) << ", but it is "
                           << shape_text(shape_of(value));
}

LogicalResult expect_result(Operation* op, DimsRef expected) {
  return expect_shape(op, "a result", op->getResult(0), expected);
}

LogicalResult expect_rank(Operation* op, StringRef what, Value value, int64_t rank) {
  if (rank_of(value) == rank) return success();
  return op->emitOpError() << "needs " << what << " of rank " << rank << ", but it is " << shape_text(shape_of(value));
}

LogicalResult expect_axis(Operation* op, int64_t dim) {
  if (is_axis(dim, std::ssize(input_shape(op)))) return success();
  return op->emitOpError() << "names dimension " << dim << ", but its input is " << shape_text(input_shape(op));
}

LogicalResult expect_moved(Operation* op, DimsRef expected) {
  const Type element = element_of(op->getOperand(0));
  if (element == element_of(op->getResult(0))) return expect_result(op, expected);
  return op->emitOpError() << "cannot change the element type from " << element << "; use ttir.typecast";
}

LogicalResult verify_same_shape(Operation* op) { return expect_result(op, input_shape(op)); }

LogicalResult verify_along(Operation* op, int64_t dim) {
  return failed(expect_axis(op, dim)) ? failure() : verify_same_shape(op);
}

LogicalResult verify_elementwise(Operation* op, unsigned operands) {
  if (op->getNumOperands() != operands) return op->emitOpError() << "needs " << operands << " tensor operands";
  return expect_result(op, kernels::joint_shape(operand_shapes(op)));
}

LogicalResult verify_reduction(Operation* op, std::optional<DimsRef> dims, bool keep_dim) {
  Dims expected(shape_of(op->getOperand(0)));
  const int64_t rank = std::ssize(expected);
  const Dims axes = reduced_axes(dims, rank);
  if (!are_distinct_axes(axes, rank)) {
    return op->emitOpError() << "must name different dimensions of " << shape_text(expected);
  }
  for (const int64_t dim : axes) expected[dim] = 1;
  if (!keep_dim) expected = pick(expected, other_axes(rank, axes));
  // Older files have no tensors of rank 0.
  return expected.empty() && volume(shape_of(op->getResult(0))) == 1 ? success() : expect_result(op, expected);
}

}  // namespace tensim::compiler
